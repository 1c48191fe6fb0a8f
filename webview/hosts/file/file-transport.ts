import type { ApiRequest, ApiResponse } from '../../../src/api/client';
import { messageOf } from '../../../src/util/errors';
import type { HostMessage, SavedState } from '../../core/transport';
import { PageTransport } from '../browser/page-transport';
import { answer } from './answers';
import type { SessionEntry } from './sessions';

/** Answers the app from the sessions in its own page. */
export class FileTransport extends PageTransport {
  /** The app asks about a call only while its session is open. */
  private open: SessionEntry | undefined;

  constructor(private readonly sessions: SessionEntry[]) {
    super({ readOnly: true, isGuest: true, demo: false }, true);
  }

  async request({ path }: ApiRequest): Promise<ApiResponse> {
    const sessionId = /^\/api\/sessions\/([^/?]+)/.exec(path)?.[1];
    this.open = this.sessions.find(({ summary }) => summary.id === sessionId) ?? this.open;
    try {
      const found = this.open && answer(await this.open.load(), path);
      if (found === undefined) return { status: 404, body: 'This page does not hold that.' };
      return { status: 200, body: typeof found === 'string' ? found : JSON.stringify(found) };
    } catch (error) {
      return { status: 400, body: messageOf(error) };
    }
  }

  /** A page of one session opens on it. */
  override loadState(): SavedState {
    const saved = super.loadState();
    const [only, another] = this.sessions;
    if (!only || another || saved.place.view === 'session') return saved;
    return { place: { view: 'session', sessionId: only.summary.id } };
  }

  protected listen(listener: (message: HostMessage) => void): void {
    listener({ type: 'connection', connection: 'up' });
  }
}
