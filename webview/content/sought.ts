import { parseFilter } from '../../src/filter';
import { patternOf } from '../../src/filter/phrase';
import type { Place } from '../../src/model/panel-protocol';
import { memo } from '../core/collections';
import { PanelElement } from '../core/element';

function wordsOf(q: string): string[] {
  try {
    return parseFilter(q).flatMap((term) =>
      term.key === 'text' && !term.negated ? term.text : [],
    );
  } catch {
    // A link can hold a filter that does not parse, and the filter box says so.
    return [];
  }
}

const patternOfQuery = memo((q: string): RegExp | null => {
  const sources = wordsOf(q).map((word) => patternOf(word).source);
  return sources.length > 0 ? new RegExp(sources.join('|'), 'iu') : null;
});

/** The words to mark in a session: those of its filter, or else of the search that led to it. */
export function soughtIn({ view, q, mark }: Place): RegExp | null {
  return view === 'session' ? patternOfQuery(q || mark || '') : null;
}

/** An element that shows captured text, and draws it again when the user looks for other words. */
export class ContentElement extends PanelElement {
  protected sought: RegExp | null = null;

  override connectedCallback(): void {
    super.connectedCallback();
    this.noteSought();
  }

  constructor() {
    super();
    this.whileConnected(() => this.services.navigation.changed.on(() => this.noteSought()));
  }

  private noteSought(): void {
    const before = this.sought;
    this.sought = soughtIn(this.services.navigation.place);
    if (this.sought !== before) this.requestUpdate('sought', before);
  }
}
