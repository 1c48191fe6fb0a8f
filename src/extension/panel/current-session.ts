import type { Place } from '../../model/panel-protocol';
import { SECOND } from '../../model/units';
import { Service } from '../common/service';
import type { Services } from '../services';
import { activeTerminalSession, latestFirst } from '../sessions/current';

/** How long after the command a window that is starting, or a shim, may still make itself known. */
const SETTLING = 5 * SECOND;

/**
 * Opens the panel on the active terminal's session, or else on this window's latest. An agent has no
 * session until its first call, so the panel moves on to it then, unless the user has moved it.
 */
export class CurrentSession extends Service {
  private shown: Place | null = null;
  private settlesAt = 0;
  /** The launches that had begun when the command was given, and had no session yet. */
  private awaited = new Set<string>();

  constructor(private readonly services: Services) {
    super();
    this.own(services.sessions.onDidChange(() => this.follow()));
    this.own(services.terminals.onDidChange(() => this.follow()));
  }

  open(): void {
    const session = this.session();
    this.shown = session ? { view: 'session', sessionId: session.id } : { view: 'sessions' };
    this.settlesAt = performance.now() + SETTLING;
    this.awaited = new Set();
    this.noteLaunches();
    this.services.panel.show(this.shown);
  }

  private session() {
    return activeTerminalSession(this.services) ?? latestFirst(this.services.sessions.here)[0];
  }

  private noteLaunches(): void {
    const { terminals, sessions } = this.services;
    const begun = sessions.here.map(({ originId }) => originId);
    for (const id of terminals.originIds) if (!begun.includes(id)) this.awaited.add(id);
  }

  private follow(): void {
    const { panel } = this.services;
    if (!this.shown || !panel.isOpen) return;
    const isSettling = performance.now() < this.settlesAt;
    if (isSettling) this.noteLaunches();

    const session = this.session();
    if (!session || session.id === this.shown.sessionId) return;
    const wasAwaited = this.awaited.delete(session.originId ?? '');
    if (!wasAwaited && !(isSettling && this.shown.view === 'sessions')) return;
    const place = { view: 'session', sessionId: session.id };
    panel.moveOn(this.shown, place);
    this.shown = place;
  }
}
