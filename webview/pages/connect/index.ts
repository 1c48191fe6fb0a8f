import '../../styles/setup.css';
import { html } from 'lit';
import { customElement, state } from 'lit/decorators.js';
import type { Status } from '../../../src/model/api';
import { dropdown, iconButton } from '../../controls';
import { PanelElement } from '../../core/element';
import { Query } from '../../core/query';
import { section } from '../../figures/figures-page';
import { icon } from '../../ui/icon';
import { emptyState, whenLoaded } from '../../ui/states';
import type { PageDefinition } from '../page';
import {
  baseUrlsOf,
  commandIn,
  GROUPING_EXAMPLES,
  GROUPING_HEADER,
  recipesFor,
  scriptOf,
  shellNamed,
  SHELLS,
  usualShell,
} from './recipes';

function flowSketch(url: string) {
  const stop = (iconName: string, name: string, detail: string) =>
    html`<li class="tile">
      <span class="line">${icon(iconName)} <b>${name}</b></span>
      <span class="muted detail">${detail}</span>
    </li>`;
  return html`<ol class="flow" aria-label="The way of a call">
    ${stop('terminal', 'Your agent', 'Makes its usual calls, with its own key')}
    ${stop('pulse', 'Tracepane', `Relays at ${new URL(url).host}, and keeps a copy without the key`)}
    ${stop('cloud', 'The provider', 'Gets the same bytes, and answers the same way')}
  </ol>`;
}

@customElement('tp-connect')
export class ConnectPage extends PanelElement {
  @state() private shell = usualShell();
  @state() private copied = '';
  private readonly status = new Query<Status>(this, {
    key: () => [],
    load: (signal) => this.services.api.get('/api/status', {}, signal),
  });

  protected override render() {
    return whenLoaded(this.status, ({ url, demo, readOnly, shared, customDataDir }) => {
      const reachedAt = shared && this.services.facts.inBrowser ? location.origin : url;
      if (!demo && !readOnly) return this.renderSetUp(reachedAt, shared, customDataDir);
      const why = demo ? 'It holds the demo.' : 'It was started read-only.';
      return emptyState('plug', 'This engine relays no calls', why);
    });
  }

  private renderSetUp(url: string, shared: boolean, customDataDir: string | undefined) {
    const { shell } = this;
    const command = (name: string) => commandIn(shell, name, customDataDir);
    const shells = dropdown(
      'Shell',
      SHELLS,
      shell.value,
      (value) => (this.shell = shellNamed(value)),
    );
    const automatic = html`<div class="prose">
      <p>
        The editor's new terminals need nothing. Elsewhere, these start your agents as they are
        configured, with any gateway and proxy.
      </p>
      ${this.snippets({ 'A whole shell': shell.captureAll(command), 'One command': `${command('run')} -- claude` })}
    </div>`;
    const reach = shared
      ? 'CAPTURE_KEY stands for the captureKey in engine.json on this host.'
      : "These work on the engine's own machine.";
    const urls = html`<div class="prose">
      <p>
        ${reach} Calls go on to the configured upstreams, so if your key is a gateway's, set
        <code>upstreams</code> first or use the commands above.
      </p>
      ${this.snippets(baseUrlsOf(url, shared))}
    </div>`;
    const scripts = recipesFor(url, shared).map(
      (recipe) => [recipe.client, scriptOf(recipe, shell)] as const,
    );
    const grouping = html`<div class="prose">
      <p>
        Agents are grouped into sessions by themselves. In a program of your own, calls that send
        the same <code>${GROUPING_HEADER}</code> header are one session.
      </p>
      ${this.snippets(GROUPING_EXAMPLES)}
    </div>`;
    return html`<div class="scroll">
      <div class="report narrow">
        ${flowSketch(url)} ${section('From any terminal', automatic, shells)}
        ${section('Base URLs', urls)}
        ${section('By hand', html`<div class="prose">${this.snippets(Object.fromEntries(scripts))}</div>`)}
        ${section('Grouping calls', grouping)}
      </div>
    </div>`;
  }

  private snippets(texts: Record<string, string>) {
    const renderSnippet = ([name, text]: [string, string]) => {
      const isCopied = this.copied === name + text;
      const copy = () => {
        this.services.act({ type: 'copy', text });
        this.copied = name + text;
      };
      return html`<dt>${name}</dt>
        <dd class="line">
          <pre class="code grow">${text}</pre>
          ${iconButton(isCopied ? 'check' : 'copy', `Copy for ${name}`, copy)}
        </dd>`;
    };
    return html`<dl class="labelled">${Object.entries(texts).map(renderSnippet)}</dl>`;
  }
}

export const connectPage: PageDefinition = {
  view: 'connect',
  label: 'Connect',
  render: () => html`<tp-connect class="column"></tp-connect>`,
};
