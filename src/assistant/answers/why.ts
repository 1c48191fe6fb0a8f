import { amountFigure, byAmount, rankOf, sumAmounts, type Amount } from '../../model/amount';
import { costFigure } from '../../model/figures';
import { formatShare, plural } from '../../model/format';
import type { Place } from '../../model/panel-protocol';
import { FINDING_KINDS, type Finding, type FindingKind, type Findings } from '../../model/profile';
import { SUBJECT_KINDS, type Subject } from '../../model/subjects';
import { groupBy } from '../../util/group-by';
import { isWithin } from '../scopes';
import { dotted, quoted, type Row, type Section } from '../section';
import {
  callFigures,
  costText,
  nothingIn,
  placeOf,
  tokensText,
  type Answerer,
  type Asked,
} from './parts';
import { ranking } from './spend';
import { subjectRows, SUBJECTS_NOTE } from './subjects';

const TITLE = 'Where the money went';
const NONE_FOUND = 'The profiler found none.';
const MOST_KINDS = 3;
/** Each has to be profiled. */
const MOST_SESSIONS = 100;

type Found = Pick<Findings, 'findings' | 'dismissed'>;

function amountText(amount: Amount): string {
  return amountFigure(amount).text;
}

/** "File 61%, Client 20%, Command 9%" */
function sharesOf(subjects: Subject[]): string {
  const whole = rankOf(sumAmounts(subjects));
  if (whole === 0) return '';
  return [...groupBy(subjects, ({ kind }) => kind)]
    .map(([kind, group]) => ({ kind, share: rankOf(sumAmounts(group)) / whole }))
    .sort((a, b) => b.share - a.share)
    .slice(0, MOST_KINDS)
    .map(({ kind, share }) => `${SUBJECT_KINDS[kind]} ${formatShare(share)}`)
    .join(', ');
}

function findingRow(finding: Finding, place: Place): Row {
  const { title, money, evidence, advice, callIds } = finding;
  const amount = amountText(finding);
  return {
    label: title,
    figure: amount && money ? `${amount} ${money}` : 'no figure',
    detail: [...evidence.slice(0, 1), advice].join(' '),
    place: { ...place, tab: 'findings', callId: callIds[0] },
  };
}

function sumOf(findings: Finding[], money: Finding['money']): Amount {
  return sumAmounts(findings.filter((finding) => finding.money === money));
}

function wasteText(findings: Finding[]): string {
  const [lost, savable] = [sumOf(findings, 'lost'), sumOf(findings, 'savable')];
  return dotted(
    plural(findings.length, 'finding'),
    rankOf(lost) > 0 && `${amountText(lost)} lost`,
    rankOf(savable) > 0 && `${amountText(savable)} might be saved`,
  );
}

function dismissalNotes(dismissed: Findings['dismissed']): string[] {
  const hidden = dismissed.reduce((sum, { count }) => sum + count, 0);
  return hidden > 0 ? [`Leaves out ${plural(hidden, 'dismissed finding')}`] : [];
}

function findingsSection({ findings, dismissed }: Found, place: Place, limit: number): Section {
  return {
    title: 'Findings',
    summary: findings.length > 0 ? wasteText(findings) : NONE_FOUND,
    rows: findings.slice(0, limit).map((finding) => findingRow(finding, place)),
    notes: dismissalNotes(dismissed),
    ...(findings.length > limit && {
      more: { label: 'Show all findings', place: { ...place, tab: 'findings' } },
    }),
  };
}

async function explain(asked: Asked, sessionId: string, label: string): Promise<Section[]> {
  const whole = { ...asked, scope: { selection: { session: sessionId }, label } };
  const [profile, { total }] = await Promise.all([
    asked.api.get('/api/sessions/:id/profile', { id: sessionId }),
    callFigures(whole),
  ]);
  if (total.callCount === 0) return nothingIn(whole, TITLE);
  const place = { view: 'session', sessionId };
  const cost = `${costText(total)} for ${plural(total.callCount, 'call')}`;
  const sources: Section = {
    title: TITLE,
    scope: label,
    summary: dotted(cost, tokensText(total), sharesOf(profile.subjects)),
    rows: subjectRows(profile.subjects, asked.limit),
    notes: [...costFigure(total).notes, SUBJECTS_NOTE],
    more: { label: 'Show the whole cost', place: { ...place, tab: 'cost' } },
  };
  return [sources, findingsSection(profile, place, asked.limit)];
}

/** The profiler explains whole sessions, so a period is explained by its most expensive. */
export const why: Answerer = async (asked) => {
  const { session, selection, label } = asked.scope;
  if (session) {
    const isWhole = Object.keys(selection).length === 1;
    return explain(asked, session.id, isWhole ? label : `All of ${quoted(session.title)}`);
  }

  const sessions = await ranking('session', 'cost')(asked);
  const [costliest] = sessions[0]?.rows ?? [];
  const sessionId = costliest?.place?.sessionId;
  if (!costliest || sessionId === undefined) return sessions;
  return [...sessions, ...(await explain(asked, sessionId, `All of ${quoted(costliest.label)}`))];
};

async function findingsOf({ api, scope }: Asked, id: string, only?: FindingKind): Promise<Found> {
  const { findings, dismissed } = await api.get('/api/sessions/:id/findings', { id });
  const isWanted = ({ kind }: { kind: FindingKind }) => kind === (only ?? kind);
  return {
    findings: findings.filter((finding) => isWanted(finding) && isWithin(scope, finding.at)),
    dismissed: dismissed.filter(isWanted),
  };
}

async function wastefulSessions(asked: Asked, only?: FindingKind): Promise<Section> {
  const { api, scope, limit } = asked;
  const query = { ...scope.selection, sort: 'cost', limit: MOST_SESSIONS } as const;
  const { sessions, total } = await api.get('/api/sessions', query);
  const found = [];
  for (const { id, title } of sessions) {
    const { findings, dismissed } = await findingsOf(asked, id, only);
    found.push({
      id,
      title,
      findings,
      dismissed,
      lost: sumOf(findings, 'lost'),
      savable: sumOf(findings, 'savable'),
    });
  }
  const all = found.flatMap(({ findings }) => findings);
  const rows = found
    .filter(({ findings }) => findings.length > 0)
    .sort((a, b) => byAmount(a.lost, b.lost) || byAmount(a.savable, b.savable))
    .slice(0, limit)
    .map(({ id, title, findings, lost }) => ({
      label: title,
      figure: rankOf(lost) > 0 ? `${amountText(lost)} lost` : '',
      detail: dotted(wasteText(findings), `largest: ${findings[0]?.title ?? ''}`),
      place: { view: 'session', sessionId: id, tab: 'findings' },
    }));
  const notes = dismissalNotes(found.flatMap(({ dismissed }) => dismissed));
  if (total > MOST_SESSIONS)
    notes.push(`Covers the ${MOST_SESSIONS} most expensive of ${plural(total, 'session')}`);
  return { title: 'Waste', summary: all.length > 0 ? wasteText(all) : NONE_FOUND, rows, notes };
}

/** The findings of one session, or the sessions that lost most. */
export function waste(only?: FindingKind): Answerer {
  return async (asked) => {
    const { session, label } = asked.scope;
    const section = session
      ? findingsSection(
          await findingsOf(asked, session.id, only),
          placeOf({ session: session.id }),
          asked.limit,
        )
      : await wastefulSessions(asked, only);
    return [{ ...section, title: only ? FINDING_KINDS[only] : section.title, scope: label }];
  };
}
