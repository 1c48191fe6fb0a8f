import type { Place } from '../../src/model/panel-protocol';

export interface PageDefinition {
  /** The `view` of its places. */
  view: string;
  /** Its tab in the top bar. */
  label?: string;
  /** For a page that is reached by links: the `view` whose tab stays selected. */
  under?: string;
  /** What its tab takes along from the place that the user leaves, beside the period. */
  carried?(from: Place): Partial<Place>;
  /** What it puts in the top bar, beside the tabs. */
  tools?(place: Place): unknown;
  render(place: Place): unknown;
}
