import { messageOf } from '../../util/errors';
import type { Vault } from './host';

/** A key is saved with the base URL that it was given for, and goes to no other server. */
export interface Access {
  baseUrl: string | null;
  key: string | null;
}

export interface Connection extends Access {
  model: string;
}

export interface Saved {
  active: string | null;
  byProvider: Partial<Record<string, Connection>>;
}

/** The connected providers, as one secret of a vault. */
export class Connections {
  private lastChange: Promise<unknown> = Promise.resolve();

  constructor(private readonly vault: Vault) {}

  /** A vault that cannot be opened reads as empty, so that the user can connect again. */
  async read(): Promise<Saved & { problem: string | null }> {
    const empty = { active: null, byProvider: {}, problem: null };
    try {
      const text = await this.vault.read();
      return text === undefined ? empty : { ...(JSON.parse(text) as Saved), problem: null };
    } catch (error) {
      // A syntax error quotes the text, which holds the keys.
      const cause = error instanceof SyntaxError ? 'They are damaged.' : messageOf(error);
      return { ...empty, problem: `The saved keys cannot be read, so connect again. ${cause}` };
    }
  }

  connect(id: string, connection: Connection): Promise<void> {
    return this.change(({ byProvider }) => ({
      active: id,
      byProvider: { ...byProvider, [id]: connection },
    }));
  }

  /** No other provider takes its place: only the user chooses where traces go. */
  disconnect(id: string): Promise<void> {
    return this.change(({ active, byProvider }) => ({
      active: active === id ? null : active,
      byProvider: { ...byProvider, [id]: undefined },
    }));
  }

  private change(next: (saved: Saved) => Saved): Promise<void> {
    const change = this.lastChange.then(async () => {
      await this.vault.write(JSON.stringify(next(await this.read())));
    });
    this.lastChange = change.catch(() => undefined);
    return change;
  }
}
