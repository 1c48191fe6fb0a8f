import type { Place } from '../../src/model/panel-protocol';
import { comparePage } from './compare';
import { connectPage } from './connect';
import { dataPage } from './data';
import type { PageDefinition } from './page';
import { savingsPage } from './savings';
import { searchPage } from './search';
import { sessionPage } from './session';
import { sessionsPage } from './sessions';
import { spendPage } from './spend';
import { branchPage } from './spend/branch';
import { modelPage } from './spend/model';
import { toolPage } from './spend/tool';

/** The tabs of the top bar, in order. */
export const MAIN_PAGES: readonly PageDefinition[] = [
  sessionsPage,
  spendPage,
  savingsPage,
  searchPage,
];

/** Behind the gear. */
export const SET_UP_PAGES: readonly PageDefinition[] = [connectPage, dataPage];

const LINKED_PAGES = [sessionPage, comparePage, modelPage, toolPage, branchPage];

export function pageOf({ view }: Place): PageDefinition {
  const pages = [...MAIN_PAGES, ...SET_UP_PAGES, ...LINKED_PAGES];
  return pages.find((page) => page.view === view) ?? sessionsPage;
}
