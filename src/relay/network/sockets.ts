import { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { TLSSocket } from 'node:tls';
import { SECOND } from '../../model/units';

/** For every socket that is opened to an upstream or a proxy. */
export const CONNECT_OPTIONS = {
  // Node abandons an address after 250 ms, which a distant host cannot meet. If the next address is
  // IPv6 and has no route, the connection then fails. This also outlasts one lost packet.
  autoSelectFamilyAttemptTimeout: 2 * SECOND,
  // Probes keep an idle connection's place in a NAT, and find one that died in a laptop's sleep.
  keepAlive: true,
  keepAliveInitialDelay: 30 * SECOND,
};

/** Node can reset only a bare TCP socket that has not begun to close. Any other is just cut. */
export function reset(socket: Duplex): void {
  const isTcp = socket instanceof Socket && !(socket instanceof TLSSocket);
  if (isTcp && socket.writable) socket.resetAndDestroy();
  else socket.destroy();
}
