import { html, nothing, type PropertyValues, type TemplateResult } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { plural } from '../../src/model/format';
import { link } from '../controls';
import { memo } from '../core/collections';
import { PanelElement } from '../core/element';
import { markdown } from './markdown';

export type TextStyle = 'prose' | 'markdown' | 'code';

const FIRST_CHARACTERS = 6000;
/** Each "Show more" multiplies what is shown, so that megabytes never land on the page at once. */
const GROWTH = 8;

/** Captured text of any length. */
@customElement('tp-text')
export class TextElement extends PanelElement {
  @property() text = '';
  @property() textStyle: TextStyle = 'prose';
  @state() private limit = FIRST_CHARACTERS;
  private readonly markdown = memo(markdown);

  protected override willUpdate(changed: PropertyValues<this>): void {
    const before = changed.get('text');
    if (before && !this.text.startsWith(before.slice(0, FIRST_CHARACTERS)))
      this.limit = FIRST_CHARACTERS;
  }

  protected override render() {
    const shown = this.text.slice(0, this.limit);
    const rest = this.text.length - shown.length;
    const more = link(
      `Show more (${plural(rest, 'character')} left)`,
      () => (this.limit *= GROWTH),
    );
    const body =
      this.textStyle === 'markdown'
        ? this.markdown(shown)
        : html`<pre class=${this.textStyle}>${shown}</pre>`;
    return html`${body}${rest > 0 ? more : nothing}`;
  }
}

export function longText(text: string, style: TextStyle): TemplateResult {
  return html`<tp-text .text=${text} .textStyle=${style}></tp-text>`;
}
