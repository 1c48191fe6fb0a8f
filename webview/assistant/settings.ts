import { html, nothing, type PropertyValues } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import type { Api } from '../../src/api/client';
import { activeProvider } from '../../src/assistant/consult';
import type { ChatProvider, ChatSettings } from '../../src/model/assistant';
import { messageOf } from '../../src/util/errors';
import { button, dropdown, textField } from '../controls';
import { PanelElement } from '../core/element';
import { loadingState, notice } from '../ui/states';

function labelled(label: string, control: unknown) {
  return html`<div class="setting"><span aria-hidden="true">${label}</span>${control}</div>`;
}

/** Connects a provider, or disconnects one. A key that was saved never comes back to the page. */
@customElement('tp-assistant-settings')
export class SettingsElement extends PanelElement {
  @property({ attribute: false }) settings!: ChatSettings;
  /** Called with the new settings after a change. */
  @property({ attribute: false }) onChange!: (settings: ChatSettings) => void;
  @state() private providerId = '';
  @state() private baseUrl = '';
  @state() private key = '';
  @state() private model = '';
  @state() private models: string[] = [];
  @state() private error = '';
  @state() private isConfirming = false;
  @state() private pending: AbortController | null = null;

  protected override willUpdate(): void {
    if (!this.hasUpdated) this.choose(activeProvider(this.settings) ?? this.settings.providers[0]);
  }

  protected override updated(changed: PropertyValues): void {
    // The button that had the focus is gone, and the safe choice should take it.
    if (changed.get('isConfirming') === undefined) return;
    this.querySelector<HTMLElement>('.last-actions vscode-button:last-child')?.focus();
  }

  protected override render() {
    const { providers, problem } = this.settings;
    const provider = providers.find(({ id }) => id === this.providerId);
    if (!provider) return notice('info', problem);
    const choices = providers.map(({ id, label, model }) => {
      return { value: id, label: model === null ? label : `${label} (connected)` };
    });
    const choose = (id: string) => this.choose(providers.find((each) => each.id === id));
    return html`<h3>Model</h3>
      <p class="muted">
        A question that cannot be computed goes to this model, which can then read your history,
        with secrets masked. Each answer shows what was sent.
      </p>
      ${problem ? notice('warning', problem) : nothing}
      ${labelled('Provider', dropdown('Provider', choices, provider.id, choose))}
      ${provider.baseUrl === null ? nothing : this.renderAccess(provider)} ${this.renderModel()}
      ${this.pending ? loadingState() : nothing}
      ${this.error ? notice('error', this.error) : nothing}
      ${this.isConfirming ? this.renderConfirmation(provider) : this.renderActions(provider)}`;
  }

  private renderAccess({ key, hasKey }: ChatProvider) {
    const unsaved = key === 'optional' ? 'Only if the server asks for one' : '';
    const placeholder = hasKey ? 'Saved. Type to replace it' : unsaved;
    const kept = this.services.facts.inBrowser
      ? 'Kept encrypted on the host of the engine.'
      : "Kept in the editor's secret storage.";
    return html`${textField('Base URL', this.baseUrl, (text) => (this.baseUrl = text))}
      <div class="setting">
        ${textField('API key', this.key, (text) => (this.key = text), { placeholder, secret: true })}
        <small class="muted">${kept} It goes only to this server.</small>
      </div>`;
  }

  private renderModel() {
    const setModel = (name: string) => (this.model = name);
    const choices = this.models.map((name) => ({ value: name, label: name }));
    const none = { value: '', label: `Choose from ${choices.length}…` };
    const chosen = this.models.includes(this.model) ? this.model : '';
    return html`<div class="setting">
      <div class="line model">
        ${textField('Model', this.model, setModel)}
        ${button('Load models', () => void this.loadModels())}
      </div>
      ${choices.length > 0 ? dropdown('Models', [none, ...choices], chosen, (name) => name && setModel(name)) : nothing}
    </div>`;
  }

  private renderActions({ model }: ChatProvider) {
    return html`<div class="actions last-actions">
      ${button(model === null ? 'Connect' : 'Save and use', () => void this.connect(), 'primary')}
      ${model === null ? nothing : button('Disconnect', () => (this.isConfirming = true))}
    </div>`;
  }

  private renderConfirmation({ label, hasKey }: ChatProvider) {
    const question = `Disconnect ${label}?${hasKey ? ' Its saved key will be deleted.' : ''}`;
    return html`<div class="setting" role="alertdialog" aria-label=${question}>
      ${notice('warning', question)}
      <div class="actions last-actions">
        ${button('Disconnect', () => void this.disconnect(), 'primary')}
        ${button('Cancel', () => (this.isConfirming = false))}
      </div>
    </div>`;
  }

  /** Nothing that was typed for one provider is left in the form for another. */
  private choose(provider: ChatProvider | undefined): void {
    if (!provider || provider.id === this.providerId) return;
    this.pending?.abort();
    this.providerId = provider.id;
    this.baseUrl = provider.baseUrl ?? '';
    this.model = provider.model ?? '';
    this.key = this.error = '';
    this.models = [];
    this.isConfirming = false;
  }

  private async loadModels(): Promise<void> {
    const { providerId: id, baseUrl, key } = this;
    const listed = await this.request((api) =>
      api.send('POST /api/assistant/providers/:id/models', { id, body: { baseUrl, key } }),
    );
    this.models = listed?.models ?? [];
  }

  private async connect(): Promise<void> {
    const { providerId: id, baseUrl, key, model } = this;
    const settings = await this.request((api) =>
      api.send('PUT /api/assistant/providers/:id', { id, body: { baseUrl, key, model } }),
    );
    if (settings) this.onChange(settings);
  }

  private async disconnect(): Promise<void> {
    const id = this.providerId;
    const settings = await this.request((api) =>
      api.send('DELETE /api/assistant/providers/:id', { id }),
    );
    if (settings) this.onChange(settings);
  }

  private async request<T>(send: (api: Api) => Promise<T>): Promise<T | null> {
    this.pending?.abort();
    const pending = (this.pending = new AbortController());
    const { signal } = pending;
    this.error = '';
    try {
      return await send(this.services.api.until(signal));
    } catch (error) {
      if (!signal.aborted) this.error = messageOf(error);
      return null;
    } finally {
      if (this.pending === pending) this.pending = null;
    }
  }
}
