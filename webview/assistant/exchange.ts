import { html, nothing, type TemplateResult } from 'lit';
import { guard } from 'lit/directives/guard.js';
import type { Answer } from '../../src/assistant/answer';
import { destinationOf, lookupText, promptText } from '../../src/assistant/consult';
import { dotted, type Row, type Section } from '../../src/assistant/section';
import type { ChatPrompt, ChatProvider } from '../../src/model/assistant';
import { formatTokens, plural } from '../../src/model/format';
import type { Place } from '../../src/model/panel-protocol';
import { placeOf } from '../../src/model/place-link';
import { estimateText } from '../../src/model/text';
import { fold } from '../content/fold';
import { markdown } from '../content/markdown';
import { longText } from '../content/text';
import { button, link } from '../controls';
import { icon } from '../ui/icon';
import { notice } from '../ui/states';
import type { Exchange } from './conversation';

const NOT_COMPUTED = 'That is not a question that can be computed. These are the nearest:';

export interface RailActions {
  provider: ChatProvider | undefined;
  go: (place: Place) => void;
  ask: (typed: string) => void;
  send: (exchange: Exchange, provider: ChatProvider) => void;
  /** Null where no model can be connected. */
  connect: (() => void) | null;
}

function renderRow({ label, figure, detail, place }: Row, { go }: RailActions): TemplateResult {
  const name = place ? link(label, () => go(place)) : html`<span>${label}</span>`;
  return html`<li title=${label}>
    ${name}<span class="numeric">${figure}</span>
    ${detail ? html`<small class="muted">${detail}</small>` : nothing}
  </li>`;
}

function renderSection(section: Section, actions: RailActions): TemplateResult {
  const { title, scope, summary, rows, notes = [], more } = section;
  return html`<section>
    <h3>${title} <span class="muted">${scope}</span></h3>
    ${summary ? html`<p>${summary}</p>` : nothing}
    ${
      rows.length > 0
        ? html`<ul class="figures">
            ${rows.map((row) => renderRow(row, actions))}
          </ul>`
        : nothing
    }
    ${notes.length > 0 ? html`<small class="muted">${notes.join('. ')}.</small>` : nothing}
    ${more ? html`<p>${link(more.label, () => actions.go(more.place))}</p>` : nothing}
  </section>`;
}

export function offered(
  lead: string,
  questions: string[],
  { ask, provider, connect }: RailActions,
) {
  const open = connect && html`For other questions, ${link('connect a model', connect)}.`;
  return html`<p>${lead}</p>
    <ul class="examples">
      ${questions.map((question) => html`<li>${link(question, () => ask(question))}</li>`)}
    </ul>
    <p class="muted">
      More are offered as you type. Add a period, such as “yesterday”, or a model, tool or project.
      ${provider ? `Other questions go to ${destinationOf(provider)}.` : open}
    </p>`;
}

function renderComputed({ reading, caveats, sections }: Answer, actions: RailActions) {
  return html`<small class="muted">Read as: ${reading}</small>
    ${caveats.map((caveat) => notice('info', caveat))}
    ${sections.map((section) => renderSection(section, actions))}`;
}

function renderPrompt(prompt: ChatPrompt, { sentTo, lookups }: Exchange): TemplateResult {
  const text = promptText(prompt);
  const summary = dotted(
    sentTo ? `Sent to ${sentTo}` : 'Not sent yet',
    `~${formatTokens(estimateText(text))} tokens`,
    lookups.length > 0 && plural(lookups.length, 'look-up'),
  );
  const content = () => html`<div class="sent" tabindex="0">${longText(text, 'code')}</div>`;
  return fold(html`<small class="muted">${summary}</small>`, content, { opens: !sentTo });
}

/** Markdown leaves an address that is not of the web as a title. Those of the app become links. */
function renderReply(text: string, { go }: RailActions): HTMLElement {
  const reply = markdown(text);
  for (const span of reply.querySelectorAll<HTMLElement>('span[title^="#/"]')) {
    const place = placeOf(span.title);
    if (!place) continue;
    const anchor = Object.assign(document.createElement('button'), { className: 'link' });
    anchor.addEventListener('click', () => go(place));
    anchor.append(...span.childNodes);
    span.replaceWith(anchor);
  }
  return reply;
}

function renderNextStep(exchange: Exchange, { provider, send }: RailActions) {
  const { question, computed, prompt, sentTo, error, stopped } = exchange;
  const onSend = () => provider && send(exchange, provider);
  if (sentTo)
    return provider && (error ?? stopped) ? html`<p>${link('Try again', onSend)}</p>` : nothing;
  if (prompt && provider)
    return html`<p>${button(`Send to ${destinationOf(provider)}`, onSend, 'primary')}</p>`;
  if (question === undefined) return nothing;
  return html`<small class="muted">
    ${computed ? 'Computed from the history, with no model.' : nothing}
    ${provider ? link(`Ask ${provider.model ?? ''}`, onSend) : nothing}
  </small>`;
}

export function renderExchange(exchange: Exchange, isWorking: boolean, actions: RailActions) {
  const { typed, computed, nearest, prompt, lookups, reply, error, stopped } = exchange;
  const lookup = isWorking && !reply ? lookups.at(-1) : undefined;
  return html`<article aria-busy=${isWorking}>
    <p class="question">${typed}</p>
    ${computed ? renderComputed(computed, actions) : nothing}
    ${nearest ? offered(NOT_COMPUTED, nearest, actions) : nothing}
    ${prompt ? renderPrompt(prompt, exchange) : nothing}
    ${lookup ? html`<small class="muted ellipsis">Looking up ${lookupText(lookup)}</small>` : nothing}
    ${guard([reply], () => (reply ? renderReply(reply, actions) : nothing))}
    ${error ? notice('error', error) : nothing}
    ${stopped ? html`<p class="unsure">Stopped.</p>` : nothing}
    ${isWorking ? icon('loading~spin', 'Working') : renderNextStep(exchange, actions)}
  </article>`;
}
