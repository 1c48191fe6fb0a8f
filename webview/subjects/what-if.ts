import '../figures/figures.css';
import { html, nothing } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import type { Span, Supposed } from '../../src/api/routes';
import { formatTokens } from '../../src/model/format';
import type { Subject, WhatIf } from '../../src/model/subjects';
import { SECOND } from '../../src/model/units';
import { whatIfNotes, whatIfText } from '../../src/model/what-if-text';
import { messageOf } from '../../src/util/errors';
import { dropdown, link, type Choice } from '../controls';
import { PanelElement } from '../core/element';
import { Query } from '../core/query';
import { loadingState, notice } from '../ui/states';
import { wholeRows } from './rows';

const AS_RECORDED = '*';
const MOST_CHOICES = 40;
const COMPACTION_SIZES = [50_000, 100_000, 150_000, 200_000, 400_000];

type Field = 'subagent' | 'cacheTtl' | 'compactAt' | 'without';

function removable(subjects: Subject[]): Choice[] {
  const owned = subjects.filter(({ kind }) => kind !== 'client' && kind !== 'conversation');
  const choices = wholeRows(owned).flatMap(({ id, label, subjects: parts }) => {
    const headings = parts.length > 1 ? parts.filter(({ heading }) => heading !== null) : [];
    return [
      { value: id, label },
      ...headings.slice(0, 5).map((it) => ({ value: it.id, label: it.name })),
    ];
  });
  return choices.slice(0, MOST_CHOICES);
}

/** Prices a session or a period as it would have run otherwise. */
@customElement('tp-what-if')
export class WhatIfElement extends PanelElement {
  @property({ attribute: false }) scope: Span | { id: string } = {};
  /** Those of the scope. */
  @property({ attribute: false }) subjects: Subject[] = [];
  @state() private supposed: Supposed = {};

  private readonly models = new Query(this, {
    key: () => [],
    load: (signal) => this.services.api.get('/api/models', {}, signal),
  });
  private readonly result: Query<WhatIf> = new Query(this, {
    key: () => [JSON.stringify([this.scope, this.supposed])],
    isDue: () => this.isChanged,
    load: (signal) => {
      const { scope, supposed } = this;
      const { api } = this.services;
      return 'id' in scope
        ? api.get('/api/sessions/:id/what-if', { ...scope, ...supposed }, signal)
        : api.get('/api/what-if', { ...scope, ...supposed }, signal);
    },
    version: () => this.subjects,
    restMs: SECOND,
    yields: true,
  });

  private get isChanged(): boolean {
    const { model, cacheTtl, compactAt, without } = this.supposed;
    return (model ?? cacheTtl ?? compactAt ?? without) !== undefined;
  }

  protected override render() {
    const types = this.subjects.filter(({ kind, useCount }) => kind === 'subagent' && useCount > 0);
    const agents = [
      { value: 'main', label: 'The main agent' },
      ...types.map(({ name }) => ({ value: name, label: name })),
    ];
    const lifetimes = [
      { value: '5m', label: '5 minutes' },
      { value: '1h', label: '1 hour' },
    ];
    const sizes = COMPACTION_SIZES.map((size) => ({
      value: String(size),
      label: `${formatTokens(size)} tokens`,
    }));
    const reset = this.isChanged ? link('Reset', () => (this.supposed = {})) : nothing;
    return html`<section aria-label="What if">
      <div class="line">
        <h2 class="grow">What if</h2>
        ${reset}
      </div>
      <div class="suppositions">
        ${this.renderModel()}
        ${this.renderMenu('cacheTtl', 'Cache lifetime', 'As recorded', lifetimes)}
        ${this.renderMenu('compactAt', 'Compact at', 'As recorded', sizes)}
        ${types.length > 0 ? this.renderMenu('subagent', 'For', 'All agents', agents) : nothing}
        ${this.renderMenu('without', 'Without', 'Nothing', removable(this.subjects))}
      </div>
      ${this.renderResult()}
    </section>`;
  }

  private renderModel() {
    const change = ({ target }: Event) => {
      const model = (target as HTMLInputElement).value.trim() || undefined;
      this.supposed = { ...this.supposed, model };
    };
    const models = this.models.value?.models ?? [];
    return html`<label class="native-field">
      Model
      <input
        list="what-if-models"
        placeholder="As recorded"
        .value=${this.supposed.model ?? ''}
        @change=${change}
      />
      <datalist id="what-if-models">
        ${models.map((model) => html`<option value=${model}></option>`)}
      </datalist>
    </label>`;
  }

  private renderMenu(field: Field, label: string, unchanged: string, choices: Choice[]) {
    const choose = (value: string) => {
      this.supposed = { ...this.supposed, [field]: value === AS_RECORDED ? undefined : value };
    };
    const all = [{ value: AS_RECORDED, label: unchanged }, ...choices];
    const chosen = String(this.supposed[field] ?? AS_RECORDED);
    return html`<div class="native-field">
      <span>${label}</span>${dropdown(label, all, chosen, choose)}
    </div>`;
  }

  private renderResult() {
    const { value, error } = this.result;
    if (!this.isChanged) {
      return html`<p class="muted">Choose a change to see what these calls would have cost.</p>`;
    }
    if (error) return notice('error', messageOf(error));
    if (!value) return loadingState();
    return html`<p class="what-if-result" role="status">${whatIfText(value)}</p>
      <p class="muted">${whatIfNotes(value).join(' ')}</p>`;
  }
}
