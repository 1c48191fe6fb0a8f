import { html, type TemplateResult } from 'lit';
import { formatCount, formatShare } from '../../../../src/model/format';
import type { ContextPiece } from '../../../../src/model/profile';
import { swatch } from '../../../ui/figures';
import { icon } from '../../../ui/icon';
import { listTable, type Column } from '../../../ui/table';
import { paintOf, type Frame } from './frames';

type Row = Frame<ContextPiece> & { depth: number };

function rowsUnder(frame: Frame<ContextPiece>, opened: ReadonlySet<string>, depth: number): Row[] {
  return frame.children.flatMap((child) => [
    { ...child, depth },
    ...(opened.has(child.id) ? rowsUnder(child, opened, depth + 1) : []),
  ]);
}

export function makeUpTable(
  root: Frame<ContextPiece>,
  opened: ReadonlySet<string>,
  choose: (frame: Frame<ContextPiece>) => void,
): TemplateResult {
  const renderName = ({ id, label, kind, depth, children }: Row) => {
    const isOpen = children.length > 0 ? opened.has(id) : null;
    return html`<span class="line" .style=${`padding-left:${depth * 16}px`}>
      ${icon(isOpen === null ? 'blank' : `chevron-${isOpen ? 'down' : 'right'}`)}
      ${swatch(paintOf(kind), '')}
      <button
        class="row-opener"
        title=${label}
        .ariaExpanded=${isOpen === null ? null : String(isOpen)}
      >
        ${label}
      </button>
    </span>`;
  };
  const columns: Column<Row>[] = [
    { label: 'Part', cell: renderName },
    {
      label: 'From step',
      cell: ({ items }) => (items.length === 1 ? items[0]?.step : ''),
      width: 84,
      numeric: true,
      from: 'medium',
    },
    { label: 'Tokens', cell: ({ value }) => formatCount(value), width: 80, numeric: true },
    {
      label: 'Share',
      cell: ({ value }) => formatShare(value / (root.value || 1)),
      width: 64,
      numeric: true,
    },
  ];
  return listTable('Make-up of the context', columns, rowsUnder(root, opened, 0), choose);
}
