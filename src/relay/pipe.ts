import type { Duplex } from 'node:stream';
import { reset } from './network/sockets';

export type Side = 'client' | 'upstream';

/** Sees the bytes after they were passed on. It must not change them, or throw. */
export interface PipeObserver {
  data(from: Side, bytes: Buffer): void;
  /** Called once, with the side that ended the connection. */
  closed(by: Side): void;
}

/** Joins two sockets byte for byte, each at the other's pace, and passes on how either ends. */
export function pipeSockets(client: Duplex, upstream: Duplex, observer?: PipeObserver): void {
  let firstToEnd: Side | undefined;
  let openSockets = 2;

  function join(side: Side, from: Duplex, to: Duplex): void {
    from.pipe(to);
    if (observer) from.on('data', (bytes: Buffer) => observer.data(side, bytes));
    from.on('end', () => (firstToEnd ??= side));
    from.on('error', () => {
      firstToEnd ??= side;
      reset(to);
    });
    from.on('close', () => {
      firstToEnd ??= side;
      // What it still sends has nowhere to go, and unread bytes would keep it from closing.
      to.resume().end(() => to.destroy());
      if (--openSockets === 0) observer?.closed(firstToEnd);
    });
  }

  join('client', client, upstream);
  join('upstream', upstream, client);
}
