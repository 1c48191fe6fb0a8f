import type { Place } from '../../src/model/panel-protocol';
import { comparePage } from './compare';
import { connectPage } from './connect';
import { dataPage } from './data';
import type { PageDefinition } from './page';
import { searchPage } from './search';
import { callsPage } from './search/calls';
import { sessionPage } from './session';
import { sessionsPage } from './sessions';
import { analyticsPage } from './spend/analytics';
import { modelPage } from './spend/model';
import { overviewPage } from './spend/overview';
import { quotaPage } from './spend/quota';
import { toolPage } from './spend/tool';

/** Every page, in the order of the top bar. */
export const PAGES: readonly PageDefinition[] = [
  sessionsPage,
  overviewPage,
  analyticsPage,
  callsPage,
  searchPage,
  quotaPage,
  connectPage,
  dataPage,
  sessionPage,
  modelPage,
  toolPage,
  comparePage,
];

export function pageOf(place: Place): PageDefinition {
  return PAGES.find((page) => page.view === place.view) ?? sessionsPage;
}
