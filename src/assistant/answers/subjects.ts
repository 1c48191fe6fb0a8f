import type { Span, Supposed } from '../../api/routes';
import { amountFigure, rankOf, sumAmounts } from '../../model/amount';
import { formatShare, formatTokens, plural } from '../../model/format';
import { SUBJECT_KINDS, type Subject } from '../../model/subjects';
import { whatIfNotes, whatIfText } from '../../model/what-if-text';
import { dotted, type Row, type Section } from '../section';
import { nothingIn, type Answerer, type Asked } from './parts';

const TITLE = 'Cost by subject';
const OPTIONAL = ['skill', 'mcp-server', 'subagent'];

export const SUBJECTS_NOTE = 'The parts are estimates that add up to the whole';

function rowOf(subject: Subject, wholeUsd: number): Row {
  const { kind, name, standingTokens, useCount, example } = subject;
  const { sessionId, callId, toolCallId } = example;
  return {
    label: name,
    figure: amountFigure(subject).text || 'unpriced',
    detail: dotted(
      SUBJECT_KINDS[kind],
      wholeUsd > 0 && formatShare(rankOf(subject) / wholeUsd),
      standingTokens > 0 && `~${formatTokens(standingTokens)} tokens in every call`,
      useCount > 0 ? `used ${plural(useCount, 'time')}` : OPTIONAL.includes(kind) && 'never used',
    ),
    place: { view: 'session', sessionId, ...(toolCallId ? { toolCallId } : { callId }) },
  };
}

export function subjectRows(subjects: Subject[], limit: number): Row[] {
  const wholeUsd = rankOf(sumAmounts(subjects));
  return subjects.slice(0, limit).map((subject) => rowOf(subject, wholeUsd));
}

function spanOf({ scope: { selection } }: Asked): Span {
  const { since, until, workspace, client } = selection;
  return { since, until, workspace, client };
}

/** For a whole session, or for the calls of a period, a workspace or a client. */
export const costBySubject: Answerer = async (asked) => {
  const { api, scope, limit } = asked;
  const { subjects } = await (scope.session
    ? api.get('/api/sessions/:id/profile', { id: scope.session.id })
    : api.get('/api/subjects', spanOf(asked)));
  if (subjects.length === 0) return nothingIn(asked, TITLE);
  const rest = subjects.slice(limit);
  const folded = {
    label: plural(rest.length, 'smaller subject'),
    figure: amountFigure(sumAmounts(rest)).text,
  };
  const rows = [...subjectRows(subjects, limit), ...(rest.length > 0 ? [folded] : [])];
  const summary = amountFigure(sumAmounts(subjects)).text;
  return [{ title: TITLE, scope: scope.label, summary, rows, notes: [SUBJECTS_NOTE] }];
};

export async function whatIf(asked: Asked, supposed: Supposed): Promise<Section[]> {
  const { api, scope } = asked;
  const result = await (scope.session
    ? api.get('/api/sessions/:id/what-if', { id: scope.session.id, ...supposed })
    : api.get('/api/what-if', { ...spanOf(asked), ...supposed }));
  if (result.callCount + result.unpricedCalls === 0) return nothingIn(asked, 'What if');
  const summary = whatIfText(result);
  return [{ title: 'What if', scope: scope.label, summary, rows: [], notes: whatIfNotes(result) }];
}

/** The model that the question names is the one to suppose, and narrows nothing. */
export const onOtherModel: Answerer = (asked) => {
  return whatIf(asked, { model: asked.scope.selection.model });
};
