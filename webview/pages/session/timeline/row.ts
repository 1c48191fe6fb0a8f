import { html, nothing, type TemplateResult } from 'lit';
import { costFigure, tokensFigure } from '../../../../src/model/figures';
import { formatDuration, plural, relativePath, shortModel } from '../../../../src/model/format';
import type { Call, LineCounts, Session } from '../../../../src/model/trace';
import type { EpochMs } from '../../../../src/model/units';
import type { Totals } from '../../../../src/model/usage';
import { figure, lineCounts } from '../../../ui/figures';
import { icon } from '../../../ui/icon';
import { ruleSign } from '../../../ui/rule-sign';
import {
  callIcon,
  callSummary,
  callVerdict,
  toolIcon,
  toolVerdict,
  verdictTag,
} from '../../../ui/status';
import { cacheMissesOf } from '../cache-misses';
import { openerOf, type Opener } from '../tool-parts';
import { lengthOf } from '../trace';
import type { SessionView } from '../view';
import type { TreeNode } from './nodes';
import type { Row } from './rows';
import { totalsOfNode } from './totals';
import { toolTimeLabel } from './waterfall';

interface Label {
  icon: TemplateResult;
  name: string;
  text: string;
  isPath?: boolean;
  lines?: LineCounts;
  verdicts?: string[];
}

function callLabel(call: Call): Label {
  const role = call.kind === 'compaction' ? 'compaction' : (call.purpose ?? '');
  return {
    icon: callIcon(call),
    name: shortModel(call.model ?? call.upstream),
    text: callSummary(call),
    verdicts: [
      role,
      call.retryOf ? 'retry' : '',
      callVerdict(call),
      call.incomplete ? 'incomplete' : '',
    ],
  };
}

function labelOf({ subject, children, end }: TreeNode, session?: Session): Label {
  switch (subject.kind) {
    case 'call':
      return callLabel(subject.call);
    case 'turn':
      return {
        icon: icon(subject.turn.rewound ? 'discard' : 'account'),
        name: '',
        text: subject.turn.prompt || 'Turn',
        verdicts: [subject.turn.rewound ? 'rewound' : ''],
      };
    case 'side':
      return {
        icon: icon('ellipsis', undefined, 'muted'),
        name: '',
        text: plural(children.length, 'side call'),
      };
    case 'agent':
      return {
        icon: end === Infinity ? icon('loading~spin', undefined, 'tone-info') : icon('hubot'),
        name: subject.agent.name,
        text: subject.agent.description ?? '',
        verdicts: [subject.tool ? toolVerdict(subject.tool) : ''],
      };
    case 'tool':
      return {
        icon: toolIcon(subject.tool, session),
        name: subject.tool.name,
        text: relativePath(subject.tool.target, session?.workspace ?? null),
        isPath: subject.tool.files.length === 1,
        lines: subject.tool.lines,
        verdicts: [toolVerdict(subject.tool, session)],
      };
  }
}

/** A group's name where it is named in passing. */
export function titleOf(node: TreeNode): string {
  const { name, text } = labelOf(node);
  return name || text;
}

export function openerOfNode(node: TreeNode | undefined, session: Session): Opener | undefined {
  return node?.subject.kind === 'tool' ? openerOf(node.subject.tool, session.id) : undefined;
}

/** Every dollar of the session is an API-price equivalent, so the column's head says it once. */
export function isAllEquivalent({ costUsd, subscriptionUsd }: Session): boolean {
  return subscriptionUsd !== null && subscriptionUsd === costUsd;
}

export function statusOf({ subject }: TreeNode): string | undefined {
  if (subject.kind === 'call') return subject.call.outcome;
  return 'tool' in subject ? subject.tool?.status : undefined;
}

export function nameCell(
  { node, asker = node, level, expanded }: Row,
  { trace: { session }, findings }: SessionView,
  toggle: () => void,
  open: () => void,
): TemplateResult {
  const label = labelOf(node, session);
  const opener = openerOfNode(node, session);
  const missed = cacheMissesOf(findings.value).has(asker.selection?.callId ?? '');
  // Enter does the same, so the button is for the pointer alone.
  const openButton =
    opener &&
    html`<span class="row-action icon-button" title="${opener.label} (Enter)" @click=${open}>
      ${icon(opener.icon)}
    </span>`;
  const onTwistie = (event: Event) => {
    if (expanded === undefined) return;
    event.stopPropagation();
    toggle();
  };
  return html`<div role="gridcell" class="name line" .style=${`--depth:${level - 1}`}>
    <span
      class="twistie"
      @click=${onTwistie}
      @dblclick=${(event: Event) => event.stopPropagation()}
    >
      ${expanded === undefined ? nothing : icon(expanded ? 'chevron-down' : 'chevron-right')}
    </span>
    ${label.icon}
    ${label.name ? html`<span class="row-name ellipsis" dir="auto" title=${label.name}>${label.name}</span>` : nothing}
    <span
      class="row-text ellipsis ${label.isPath ? 'cut-start' : ''}"
      dir="auto"
      title=${label.text}
      >${label.isPath ? html`<bdi>${label.text}</bdi>` : label.text}</span
    >
    ${label.lines ? lineCounts([label.lines]) : nothing}
    ${node.subject.kind === 'call' ? ruleSign(node.subject.call) : nothing}
    ${missed ? icon('warning', 'Cache miss', 'tone-warning') : nothing}
    ${label.verdicts?.map(verdictTag)} ${openButton}
  </div>`;
}

function timeCell(node: TreeNode, now: EpochMs): TemplateResult {
  const { subject } = node;
  const isUnknown = subject.kind === 'side' || node.start === node.end;
  const title = subject.kind === 'tool' ? toolTimeLabel(subject.tool) : nothing;
  return html`<div role="gridcell" class="numeric time" title=${title}>
    ${isUnknown ? nothing : formatDuration(lengthOf(node, now))}
  </div>`;
}

export function figureCells(
  { node, asker = node }: Row,
  session: Session,
  now: EpochMs,
): TemplateResult {
  const { subtree, own } = totalsOfNode(asker) ?? {};
  const cost = (of: Totals) =>
    figure(costFigure(isAllEquivalent(session) ? { ...of, subscriptionUsd: null } : of));
  return html`<div role="gridcell" class="numeric tokens">
      ${subtree && figure(tokensFigure(subtree))}
    </div>
    <div role="gridcell" class="numeric own">${own && cost(own)}</div>
    <div role="gridcell" class="numeric cost">${subtree && cost(subtree)}</div>
    ${timeCell(node, now)}`;
}
