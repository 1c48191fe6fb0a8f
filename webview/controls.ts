import {
  type Dropdown,
  provideVSCodeDesignSystem,
  vsCodeButton,
  vsCodeDropdown,
  vsCodeOption,
  vsCodeTextField,
} from '@vscode/webview-ui-toolkit';
import { html, nothing, type TemplateResult } from 'lit';
import { Directive, directive } from 'lit/directive.js';
import { keyed } from 'lit/directives/keyed.js';
import { createRef, ref } from 'lit/directives/ref.js';
import { icon } from './ui/icon';

provideVSCodeDesignSystem().register(
  vsCodeButton(),
  vsCodeDropdown(),
  vsCodeOption(),
  vsCodeTextField(),
);

export function button(
  label: string,
  onClick: () => void,
  appearance: 'primary' | 'secondary' = 'secondary',
): TemplateResult {
  return html`<vscode-button appearance=${appearance} @click=${onClick}>${label}</vscode-button>`;
}

/** A toolbar button. With `pressed`, it is a toggle. */
export function iconButton(
  name: string,
  label: string,
  onClick: () => void,
  state: { pressed?: boolean; disabled?: boolean } = {},
): TemplateResult {
  return html`<button
    class="icon-button"
    title=${label}
    aria-label=${label}
    aria-pressed=${state.pressed ?? nothing}
    ?disabled=${state.disabled}
    @click=${onClick}
  >
    ${icon(name)}
  </button>`;
}

/** An action that reads as part of the text. The row or fold around it does not see the click. */
export function link(label: string, onClick: () => void): TemplateResult {
  const click = (event: Event) => {
    event.preventDefault();
    event.stopPropagation();
    onClick();
  };
  return html`<button class="link" @click=${click}>${label}</button>`;
}

/** A field of one line, under its label. */
export function textField(
  label: string,
  value: string,
  onInput: (value: string) => void,
  options: { placeholder?: string; secret?: boolean } = {},
): TemplateResult {
  const input = (event: Event) => onInput((event.target as HTMLInputElement).value);
  return html`<vscode-text-field
    type=${options.secret ? 'password' : 'text'}
    placeholder=${options.placeholder ?? ''}
    .value=${value}
    @input=${input}
    >${label}</vscode-text-field
  >`;
}

export interface Choice {
  value: string;
  label: string;
}

/** The toolkit loses its selection when options come and go, so a new list gets a new element. */
class DropdownDirective extends Directive {
  private readonly element = createRef<Dropdown>();
  private listKey = '';
  private value = '';

  render(
    label: string,
    choices: readonly Choice[],
    value: string,
    onChange: (value: string) => void,
  ) {
    const listKey = choices.map((choice) => choice.value).join();
    if (listKey !== this.listKey) this.handOver();
    this.listKey = listKey;

    this.value = value;

    const change = (event: Event) => {
      const menu = event.target as Dropdown;
      onChange(menu.value);
      // A menu shows what is in force, so a choice that has not taken effect is taken back.
      requestAnimationFrame(() => (menu.value = this.value));
    };
    const options = choices.map(
      (choice) =>
        html`<vscode-option value=${choice.value} ?selected=${choice.value === value}>
          ${choice.label}
        </vscode-option>`,
    );
    return keyed(
      listKey,
      html`<vscode-dropdown
        position="below"
        ${ref(this.element)}
        aria-label=${label}
        .value=${value}
        @change=${change}
      >
        ${options}
      </vscode-dropdown>`,
    );
  }

  /** Someone who is in the middle of choosing goes on in the element that takes this one's place. */
  private handOver(): void {
    const old = this.element.value;
    if (!old?.matches(':focus-within')) return;
    const { open } = old;
    // The toolkit has read its options by the next frame.
    requestAnimationFrame(() => {
      const successor = this.element.value;
      if (!successor) return;
      successor.focus();
      successor.open = open;
    });
  }
}

const dropdownDirective = directive(DropdownDirective);

export function dropdown(
  label: string,
  choices: readonly Choice[],
  value: string,
  onChange: (value: string) => void,
): TemplateResult {
  return html`${dropdownDirective(label, choices, value, onChange)}`;
}
