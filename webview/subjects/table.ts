import './subjects.css';
import { html } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { sumAmounts, type Amount } from '../../src/model/amount';
import { formatCount, formatShare, formatTokens, formatUsd } from '../../src/model/format';
import type { Place } from '../../src/model/panel-protocol';
import { SUBJECT_KINDS, type Subject, type SubjectKind } from '../../src/model/subjects';
import { PanelElement } from '../core/element';
import { icon } from '../ui/icon';
import { listTable, pathOpener, rowOpener, type Column } from '../ui/table';
import { shownRows, UNFOLDED_AT_ONCE, weigher, type Row } from './rows';

const ICONS: Record<SubjectKind, string> = {
  file: 'file',
  command: 'terminal',
  instructions: 'book',
  skill: 'mortar-board',
  subagent: 'organization',
  'mcp-server': 'plug',
  hook: 'zap',
  tool: 'tools',
  client: 'gear',
  conversation: 'comment-discussion',
};
/** These have a file that is or defines them. The others are seen where they were used. */
const DEFINED: SubjectKind[] = ['file', 'instructions', 'skill', 'subagent', 'mcp-server', 'hook'];

/** Money that was charged, money that would have been, and a guess are never one figure. */
const DOLLARS: { label: string; note?: string; of(amount: Amount): number }[] = [
  { label: 'Cost', of: ({ costUsd, subscriptionUsd }) => (costUsd ?? 0) - (subscriptionUsd ?? 0) },
  {
    label: 'Cost, eq.',
    note: 'The API-price equivalent of calls on a subscription',
    of: ({ subscriptionUsd }) => subscriptionUsd ?? 0,
  },
  {
    label: 'Cost, est.',
    note: "An estimate that borrows a related model's rates",
    of: ({ estimatedUsd }) => estimatedUsd ?? 0,
  },
];
/** What two sums of the same prices may differ by. */
const ROUNDING_USD = 1e-9;

function sumOf({ subjects }: Row, field: 'useCount' | 'standingTokens' | 'billedTokens'): number {
  return subjects.reduce((sum, subject) => sum + subject[field], 0);
}

function kindOf({ subjects: [first], isFold, isHeading }: Row): SubjectKind | undefined {
  return isFold || isHeading ? undefined : first?.kind;
}

function nameCell(row: Row) {
  const kind = kindOf(row);
  const sign = kind
    ? icon(ICONS[kind], SUBJECT_KINDS[kind])
    : icon(row.isFold ? 'unfold' : 'blank');
  const opener = kind === 'file' || kind === 'instructions' ? pathOpener : rowOpener;
  const classes = `line ${row.isHeading ? 'subject-heading' : ''} ${row.isFold ? 'muted' : ''}`;
  return html`<span class=${classes}>${sign}${opener(row.label)}</span>`;
}

function usesCell(row: Row): string {
  const [kind, count] = [kindOf(row), sumOf(row, 'useCount')];
  const isOptional = kind === 'skill' || kind === 'mcp-server' || kind === 'subagent';
  if (kind && count > 0) return formatCount(count);
  return isOptional ? 'none' : '';
}

/** Cost by subject, with the small ones folded. */
@customElement('tp-subject-table')
export class SubjectTableElement extends PanelElement {
  @property({ attribute: false }) subjects: Subject[] = [];
  @state() private unfolded: ReadonlyMap<string, number> = new Map();

  protected override render() {
    const rows = shownRows(this.subjects, this.unfolded);
    return listTable('Cost by subject', this.columns(), rows, (row) => this.open(row));
  }

  private columns(): Column<Row>[] {
    const weigh = weigher(this.subjects);
    const whole = weigh(this.subjects);
    return [
      { label: 'Subject', cell: nameCell },
      {
        label: 'Kind',
        cell: (row) => {
          const kind = kindOf(row);
          return kind && SUBJECT_KINDS[kind];
        },
        width: 110,
        from: 'wide',
      },
      {
        label: 'Always sent',
        note: 'The tokens that it adds to every call before any work is done',
        cell: (row) =>
          row.isFold || sumOf(row, 'standingTokens') === 0
            ? ''
            : formatTokens(sumOf(row, 'standingTokens')),
        width: 96,
        numeric: true,
        from: 'medium',
      },
      { label: 'Uses', cell: usesCell, width: 52, numeric: true },
      {
        label: 'Share',
        cell: (row) => (whole > 0 ? formatShare(weigh(row.subjects) / whole) : ''),
        width: 54,
        numeric: true,
      },
      ...this.costColumns(),
    ];
  }

  private costColumns(): Column<Row>[] {
    const total = sumAmounts(this.subjects);
    const kinds = DOLLARS.filter((kind) => kind.of(total) > ROUNDING_USD);
    if (kinds.length === 0) {
      const cell = (row: Row) => formatTokens(sumOf(row, 'billedTokens'));
      return [{ label: 'Tokens billed', cell, width: 104, numeric: true }];
    }
    return kinds.map((kind, at) => ({
      label: kind.label,
      note: kind.note,
      cell({ subjects }) {
        const usd = kind.of(sumAmounts(subjects));
        return usd > ROUNDING_USD ? formatUsd(usd) : '';
      },
      width: 84,
      numeric: true,
      from: at > 1 ? 'medium' : undefined,
    }));
  }

  private open({ id, subjects: [subject], isFold, isHeading }: Row): void {
    if (isFold) {
      this.unfolded = new Map(this.unfolded).set(
        id,
        (this.unfolded.get(id) ?? 0) + UNFOLDED_AT_ONCE,
      );
      return;
    }
    if (!subject) return;
    const { navigation } = this.services;
    const { kind, name, path, example } = subject;
    const { sessionId, callId, toolCallId, workspace } = example;
    const { place: here } = navigation;
    const place: Place = {
      view: 'session',
      sessionId,
      tab: here.sessionId === sessionId ? here.tab : undefined,
      ...(toolCallId === null ? { callId } : { toolCallId }),
    };
    if (!DEFINED.includes(kind)) {
      navigation.go(place);
      return;
    }
    const heading = isHeading ? subject.heading : null;
    this.services.act({
      type: 'open-subject',
      kind,
      name,
      path,
      heading,
      workspace,
      otherwise: place,
    });
  }
}
