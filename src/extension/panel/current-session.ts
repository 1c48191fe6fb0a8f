import * as vscode from 'vscode';
import type { Place } from '../../model/panel-protocol';
import type { Session } from '../../model/trace';
import { SECOND } from '../../model/units';
import { Service } from '../common/service';
import type { Services } from '../services';
import { activeTerminalSession, latestFirst } from '../sessions/current';

/** How long after the command a window that is starting may still list its sessions. */
const SETTLING = 5 * SECOND;

/**
 * Opens the panel on the active terminal's session, or else on this window's latest. It then moves
 * on as that terminal or its session changes, for as long as the user has not gone elsewhere.
 */
export class CurrentSession extends Service {
  /** Where the panel is, unless the user has moved it. */
  private shown: Place | null = null;
  private settlesAt = 0;

  constructor(private readonly services: Services) {
    super();
    this.own(services.sessions.onDidChange(() => this.follow()));
    this.own(services.terminals.onDidChange(() => this.follow()));
    this.own(vscode.window.onDidChangeActiveTerminal(() => this.follow()));
  }

  open(): void {
    const session = activeTerminalSession(this.services) ?? this.latest;
    this.shown = session ? { view: 'session', sessionId: session.id } : { view: 'sessions' };
    this.settlesAt = performance.now() + SETTLING;
    this.services.panel.show(this.shown);
  }

  private get latest(): Session | undefined {
    return latestFirst(this.services.sessions.here)[0];
  }

  private follow(): void {
    const isSettling = this.shown?.view === 'sessions' && performance.now() < this.settlesAt;
    const session = activeTerminalSession(this.services) ?? (isSettling ? this.latest : undefined);
    if (!session || session.id === this.shown?.sessionId) return;
    const place = { view: 'session', sessionId: session.id };
    if (this.shown) this.services.panel.moveOn(this.shown, place);
    this.shown = place;
  }
}
