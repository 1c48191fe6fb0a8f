import { requestText } from '../../model/attention';
import type { Logger } from '../../model/logger';
import type { Attention, Session } from '../../model/trace';
import { coalesce } from '../common/coalesce';
import { Service } from '../common/service';
import type { Services } from '../services';

/** An agent that waits for the user. */
export interface Wait {
  session: Session;
  attention: Attention;
  /** "Needs approval: Edit cart.ts" */
  request: string;
}

/** The agents of this window that need the user, the one that has waited longest first. */
export class Waits extends Service {
  all: Wait[] = [];

  constructor(
    private readonly services: Pick<Services, 'link' | 'sessions' | 'terminals'>,
    log: Logger,
  ) {
    super();
    const refresh = coalesce(() => this.refresh(), log);
    this.own(services.sessions.onDidChange(refresh));
    this.own(services.terminals.onDidChange(refresh));
  }

  private async refresh(): Promise<void> {
    const { sessions, terminals } = this.services;
    const inTerminals = sessions.elsewhere.filter(({ originId }) => terminals.terminalOf(originId));
    const waits = [...sessions.here, ...inTerminals].flatMap((session) => {
      return session.attention ? this.waitOf(session, session.attention) : [];
    });
    if (waits.length === 0 && this.all.length === 0) return;
    this.all = await Promise.all(waits);
    this.all.sort((first, second) => first.attention.since.localeCompare(second.attention.since));
    this.changed.fire();
  }

  private async waitOf(session: Session, attention: Attention): Promise<Wait> {
    const { toolCallId } = attention;
    const known = this.all.find((wait) => wait.session.id === session.id);
    if (toolCallId === null) return { session, attention, request: requestText(attention) };
    if (known?.attention.toolCallId === toolCallId) return { ...known, session, attention };
    const detail = await this.services.link.api
      .get('/api/sessions/:id/tool-calls/:toolCallId', { id: session.id, toolCallId })
      .catch(() => undefined);
    return { session, attention, request: requestText(attention, detail?.toolCall) };
  }
}
