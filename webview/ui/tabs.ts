import { html, nothing, type TemplateResult } from 'lit';

export interface Tab {
  id: string;
  label: string;
  badge?: string | number;
}

const STEPS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1 };

/** A row of tabs that is one stop in the focus order; the arrow keys move within it. */
export function tabList(
  label: string,
  tabs: readonly Tab[],
  activeId: string,
  onSelect: (id: string) => void,
): TemplateResult {
  const step = (event: KeyboardEvent, from: number) => {
    const by = STEPS[event.key];
    if (by === undefined || event.altKey) return;
    event.preventDefault();
    const siblings = (event.target as HTMLElement).parentElement?.querySelectorAll('button');
    const next = siblings?.[(from + by + tabs.length) % tabs.length];
    next?.focus();
    next?.click();
  };
  const entry = Math.max(
    0,
    tabs.findIndex(({ id }) => id === activeId),
  );
  const renderTab = (tab: Tab, index: number) =>
    html`<button
      role="tab"
      aria-selected=${tab.id === activeId}
      tabindex=${index === entry ? 0 : -1}
      @click=${() => onSelect(tab.id)}
      @keydown=${(event: KeyboardEvent) => step(event, index)}
    >
      ${tab.label}${tab.badge ? html`<span class="badge">${tab.badge}</span>` : nothing}
    </button>`;
  return html`<div class="tabs" role="tablist" aria-label=${label}>${tabs.map(renderTab)}</div>`;
}
