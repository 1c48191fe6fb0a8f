import { writeTerm } from '../../filter';
import type { SessionList, SessionListing } from '../../model/api';
import type { Logger } from '../../model/logger';
import type { Session } from '../../model/trace';
import { coalesce } from '../common/coalesce';
import { Service } from '../common/service';
import { currentWorkspace } from '../common/workspace';
import type { EngineLink } from '../engine/link';

/** Of this workspace, and again of all. The panel pages through the rest. */
const LIMIT = 50;
const REFRESH_GAP = 250;

export function isLive({ status }: Session): boolean {
  return status === 'running' || status === 'waiting';
}

/** The newest sessions, kept current for the Sessions view and the status bar. */
export class RecentSessions extends Service {
  /** This workspace's, newest first. */
  here: SessionListing[] = [];
  elsewhere: SessionListing[] = [];
  /** Whether there are older ones than these. */
  hasMore = false;

  constructor(
    private readonly link: EngineLink,
    log: Logger,
  ) {
    super();
    const refresh = coalesce(() => this.refresh(), log, REFRESH_GAP);
    this.own(link.onDidChange(refresh));
    this.own(link.onEvent(refresh));
  }

  private async refresh(): Promise<void> {
    const { kind } = this.link.state;
    if (kind === 'connecting') return;
    const workspace = currentWorkspace();
    const filters = workspace === null ? [''] : ['', writeTerm('workspace', workspace)];
    const lists = kind === 'up' ? await Promise.all(filters.map((q) => this.list(q))) : [];

    const byId = new Map(lists.flatMap((list) => list.sessions).map((each) => [each.id, each]));
    const sessions = [...byId.values()].sort((a, b) => b.startedAt.localeCompare(a.startedAt));
    this.here = sessions.filter((session) => session.workspace === workspace);
    this.elsewhere = sessions.filter((session) => session.workspace !== workspace);
    this.hasMore = lists.some((list) => list.total > sessions.length);
    this.changed.fire();
  }

  private list(q: string): Promise<SessionList> {
    return this.link.api.get('/api/sessions', { limit: LIMIT, q, sort: 'attention' });
  }
}
