import './call-details';
import './details.css';
import './tool-details';
import { html } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { Revealer } from '../../../content/reveal';
import { soughtIn } from '../../../content/sought';
import { iconButton } from '../../../controls';
import { PanelElement } from '../../../core/element';
import { icon } from '../../../ui/icon';
import { emptyState } from '../../../ui/states';
import { callIcon, callVerdict, toolIcon, toolVerdict, verdictTag } from '../../../ui/status';
import { selectionKey } from '../selection';
import { callName } from '../trace';
import type { SessionView } from '../view';
import { groupDetails } from './group-details';

/** What the details are details of. A tab's controls may come before it. */
const LIST = '[role="tabpanel"] [tabindex="0"]:not([role="combobox"])';

interface Pane {
  icon: unknown;
  title: string;
  verdict?: string;
  body: unknown;
}

function paneOf(view: SessionView): Pane {
  const { trace, selection } = view;
  const tool = trace.toolCalls.get(selection.toolCallId ?? '');
  if (tool) {
    const body = html`<tp-tool-details
      class="column"
      .view=${view}
      .tool=${tool}
    ></tp-tool-details>`;
    return {
      icon: toolIcon(tool, trace.session),
      title: tool.name,
      verdict: toolVerdict(tool, trace.session),
      body,
    };
  }
  const call = trace.calls.get(selection.callId ?? '');
  if (call) {
    const title = `${callName(trace, call.id)} · ${call.model ?? call.upstream}`;
    const body = html`<tp-call-details
      class="column"
      .view=${view}
      .call=${call}
    ></tp-call-details>`;
    return { icon: callIcon(call), title, verdict: callVerdict(call), body };
  }
  const agent = trace.agents.get(selection.agentId ?? '');
  if (agent) return { icon: icon('hubot'), title: agent.name, body: groupDetails(view, agent) };
  const turn = trace.turns.get(selection.turnId ?? '');
  if (turn) {
    const title = `Turn ${[...trace.turns.keys()].indexOf(turn.id) + 1}`;
    return {
      icon: icon('account'),
      title,
      verdict: turn.rewound ? 'rewound' : '',
      body: groupDetails(view, turn),
    };
  }
  return { icon: '', title: 'Details', body: emptyState('question', 'This is not in the session') };
}

@customElement('tp-details')
export class Details extends PanelElement {
  @property({ attribute: false }) view!: SessionView;
  private readonly revealer = new Revealer(this, () => this.firstMark);

  constructor() {
    super();
    this.addEventListener('keydown', (event) => {
      if (event.key === 'Escape') this.close();
    });
  }

  /** A hit in a tool's result passes over the same words in its input. */
  private get firstMark(): Element | null {
    const isForResult = this.services.navigation.place.pane === 'result';
    return (isForResult ? this.querySelector('.result mark') : null) ?? this.querySelector('mark');
  }

  protected override updated(): void {
    const { place } = this.services.navigation;
    this.revealer.aim([selectionKey(place), place.pane, soughtIn(place)].join());
  }

  private close(): void {
    this.parentElement?.querySelector<HTMLElement>(LIST)?.focus();
    this.view.select({});
  }

  protected override render() {
    const pane = paneOf(this.view);
    return html`<div class="pane-title line">
        ${pane.icon}
        <h2 class="ellipsis" title=${pane.title}>${pane.title}</h2>
        ${verdictTag(pane.verdict ?? '')}
        <span class="grow"></span>
        ${iconButton('close', 'Close details', () => this.close())}
      </div>
      ${pane.body}`;
  }
}
