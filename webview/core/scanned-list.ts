import { splitWords } from '../../src/filter/words';
import type { ControllerHost } from './element';
import { Query } from './query';

type Scope = 'summary' | 'all';

interface ScannedListOptions<List> {
  filter(): string;
  key(): readonly unknown[];
  load(scope: Scope, signal: AbortSignal): Promise<List>;
}

/** A filtered list. What the index alone can tell comes at once, and stands until all the text has been read. */
export class ScannedList<List> {
  private readonly quick: Query<List | null>;
  private readonly whole: Query<List | null>;

  constructor(
    host: ControllerHost,
    private readonly options: ScannedListOptions<List>,
  ) {
    const queryOf = (scope: Scope) =>
      new Query(host, {
        key: () => options.key(),
        load: async (signal) =>
          scope === 'summary' || this.hasWords ? options.load(scope, signal) : null,
        staleOn: (event) => event.type !== 'status',
        keepStale: scope === 'summary',
        restMs: 250,
        yields: scope === 'all',
      });
    this.quick = queryOf('summary');
    this.whole = queryOf('all');
  }

  get isReading(): boolean {
    return this.hasWords && this.shown === this.quick;
  }

  get shown(): Query<List | null> {
    return this.whole.value || this.whole.error ? this.whole : this.quick;
  }

  private get hasWords(): boolean {
    return splitWords(this.options.filter()).some(({ key }) => key === null);
  }
}
