import type { EngineClient } from '../../attach';
import { ASSISTANT_PATH } from '../../model/assistant';
import { CODE_PATH, UNTRUSTED_NOTE } from '../../model/code';
import type { FromPanel, ToPanel } from '../../model/panel-protocol';
import { messageOf } from '../../util/errors';
import type { EngineLink } from '../engine/link';

type PanelRequest = Extract<FromPanel, { type: 'request' }>;
export type Server = Pick<EngineClient, 'request'>;

/** Makes a page's API requests for it, so that the page needs neither the network nor the token. */
export class PanelRequests {
  private readonly open = new Map<number, AbortController>();

  constructor(
    private readonly link: Pick<EngineLink, 'engine'> & { isRestricted?: boolean },
    private readonly post: (message: ToPanel) => void,
    /** Serves the assistant's routes in the engine's place. */
    private readonly assistant?: () => Promise<Server>,
  ) {}

  async forward(request: PanelRequest): Promise<void> {
    const { id } = request;
    const controller = new AbortController();
    this.open.set(id, controller);
    const answer = await this.ask(request, controller.signal);
    if (controller.signal.aborted) return;
    this.open.delete(id);
    this.post({ type: 'response', id, ...answer });
  }

  cancel(id: number): void {
    this.open.get(id)?.abort();
    this.open.delete(id);
  }

  cancelAll(): void {
    for (const id of this.open.keys()) this.cancel(id);
  }

  private async ask({ id, method, path, body, streamed }: PanelRequest, signal: AbortSignal) {
    try {
      if (!path.startsWith('/api/')) throw new Error(`${path} is not a route of the API.`);
      if (path.startsWith(CODE_PATH) && this.link.isRestricted) throw new Error(UNTRUSTED_NOTE);
      const own = path.startsWith(ASSISTANT_PATH) ? this.assistant?.() : undefined;
      const server = await (own ?? this.link.engine());
      const onText = streamed ? (text: string) => this.post({ type: 'text', id, text }) : undefined;
      const answer = await server.request(path, { method, body, signal, onText });
      return { status: answer.status, body: answer.body.toString() };
    } catch (error) {
      return { status: 0, body: messageOf(error) };
    }
  }
}
