import { html, nothing } from 'lit';
import type { SessionListing } from '../../../src/model/api';
import { stateOf } from '../../../src/model/attention';
import { costFigure, lengthOfSession, tokensFigure } from '../../../src/model/figures';
import {
  baseName,
  formatCount,
  formatDuration,
  formatWhen,
  plural,
} from '../../../src/model/format';
import { isPartOf, shareOf } from '../../../src/model/shares';
import type { Session } from '../../../src/model/trace';
import { figure } from '../../ui/figures';
import { icon } from '../../ui/icon';
import { sessionStatusIcon } from '../../ui/status';
import { rowOpener, type Column } from '../../ui/table';

function titleCell(row: SessionListing, actions: unknown) {
  const { title, pinned, attention } = row;
  const { failedCallCount } = shareOf(row);
  const failures = html`<span
    class="tag tone-error from-medium"
    title=${plural(failedCallCount, 'failed call')}
    >${failedCallCount} failed</span
  >`;
  return html`<div class="line">
    ${sessionStatusIcon(row)} ${rowOpener(title)} ${pinned ? icon('pinned', 'Pinned') : nothing}
    ${attention ? html`<span class="tag tone-warning">${stateOf(row)}</span>` : nothing}
    ${failedCallCount > 0 ? failures : nothing} ${actions}
  </div>`;
}

/** An agent may work in another worktree than its window's. */
function workspaceCell({ workspace, workspaceName, repository, worktrees }: SessionListing) {
  const worktree = worktrees.every((each) => each !== repository) ? worktrees[0] : undefined;
  if (!worktree || !repository)
    return html`<span title=${workspace ?? nothing}>${workspaceName}</span>`;
  return html`<span title="${worktree}, a worktree of ${repository}"
    >${baseName(worktree)} <span class="muted">${baseName(repository)}</span></span
  >`;
}

const FACTS: Column<SessionListing>[] = [
  {
    label: 'Workspace',
    sort: 'workspace',
    width: 130,
    from: 'wide',
    cell: workspaceCell,
  },
  {
    label: 'Branch',
    width: 130,
    from: 'widest',
    cell: (row) => html`<span title=${row.branches.join(', ')}>${row.branches.at(-1)}</span>`,
  },
  { label: 'Client', sort: 'client', width: 104, from: 'wide', cell: (row) => row.client },
  {
    label: 'Started',
    sort: 'started',
    firstOrder: 'desc',
    width: 140,
    from: 'medium',
    cell: (row) => formatWhen(row.startedAt),
  },
];

const FIGURES: Column<SessionListing>[] = [
  {
    label: 'Time',
    sort: 'duration',
    width: 76,
    from: 'wide',
    cell: (row) => formatDuration(lengthOfSession(row)),
  },
  {
    label: 'Calls',
    sort: 'calls',
    width: 64,
    from: 'wide',
    cell: (row) => formatCount(shareOf(row).callCount),
  },
  {
    label: 'Tools',
    sort: 'tools',
    width: 66,
    from: 'widest',
    cell: (row) => formatCount(shareOf(row).toolCallCount),
  },
  {
    label: 'Tokens',
    sort: 'tokens',
    width: 78,
    from: 'medium',
    cell: (row) => figure(tokensFigure(shareOf(row))),
  },
  { label: 'Cost', sort: 'cost', width: 112, cell: (row) => figure(costFigure(shareOf(row))) },
];

const WHOLE: Column<SessionListing> = {
  label: 'Whole',
  note: 'The cost of the whole session. The other figures are of the selected calls alone.',
  width: 112,
  cell: (row) => html`<span class="muted">${figure(costFigure(row))}</span>`,
};

/** Each `sort` is one that `GET /api/sessions` takes. */
export function sessionColumns(
  rows: readonly SessionListing[],
  actionsOf?: (session: Session) => unknown,
): Column<SessionListing>[] {
  const figures = rows.some((row) => isPartOf(shareOf(row), row)) ? [...FIGURES, WHOLE] : FIGURES;
  return [
    { label: 'Session', sort: 'title', cell: (row) => titleCell(row, actionsOf?.(row)) },
    ...FACTS,
    ...figures.map((column) => ({ ...column, numeric: true })),
  ];
}
