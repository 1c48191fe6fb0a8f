import { html, type TemplateResult } from 'lit';
import { icon } from '../../ui/icon';

const THEMES = ['system', 'light', 'dark'];
const STORAGE_KEY = 'tracepane-theme';
const root = document.documentElement;

/** Storage throws where the user has blocked it, and the theme is then simply not kept. */
function withStorage<T>(use: (storage: Storage) => T): T | undefined {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}

export function restoreTheme(): void {
  root.dataset.theme = withStorage((storage) => storage.getItem(STORAGE_KEY)) ?? 'system';
}

/** Steps from the system's theme to light, dark and back. */
export function themeButton(onChange: () => void): TemplateResult {
  const theme = root.dataset.theme ?? 'system';
  const step = () => {
    const next = THEMES[THEMES.indexOf(theme) + 1] ?? 'system';
    root.dataset.theme = next;
    withStorage((storage) => storage.setItem(STORAGE_KEY, next));
    onChange();
  };
  return html`<button class="line" @click=${step}>${icon('color-mode')} Theme: ${theme}</button>`;
}
