import type { Api } from '../api/client';
import type { Place } from '../model/panel-protocol';
import type { Session } from '../model/trace';
import { callSection } from './answers/call';
import type { Answerer } from './answers/parts';
import { spendOnModels } from './answers/spend';
import { type Question, wordingOf } from './question';
import { SPEND } from './question/forms';
import { NAME_KEYS } from './question/qualifiers';
import { ALL_HISTORY, narrowed, periodScope, type Scope, sessionScope } from './scopes';
import type { Section } from './section';

/** What the user has in front of them. */
export interface Setting {
  api: Api;
  open: Pick<Place, 'sessionId' | 'callId' | 'toolCallId'>;
  workspace: string | null;
}

export interface Answer {
  /** How the question was read, in the catalogue's own words. */
  reading: string;
  sections: Section[];
  /** What it could not cover, and why. */
  caveats: string[];
}

/** What is offered before anything is typed. */
export const EXAMPLES = [
  'Why did this cost so much?',
  'What did I spend this week?',
  'Which sessions cost the most this month?',
  'Which models cost the most?',
  'What was wasted?',
  'How much of my quota have I used?',
  'Which tools fail?',
  'What is the error rate?',
  'How slow are the calls?',
];

const DEFAULT_ROWS = 5;
const MAX_ROWS = 50;
const MAX_SCOPES = 12;

function isAboutOneSession(question: Question, isOneOpen: boolean): boolean {
  const { form, target, periods, client, workspace } = question;
  if (target) return target === 'session' || target === 'latest';
  if (periods ?? client ?? workspace) return false;
  return form.takes.includes('session') && (isOneOpen || form.needs === 'session');
}

async function sessionOrLatest(api: Api, id?: string): Promise<Session | undefined> {
  if (id) return (await api.get('/api/sessions/:id', { id })).session;
  return (await api.get('/api/sessions', { sort: 'active', limit: 1 })).sessions[0];
}

async function scopesOf(question: Question, { api, open, workspace }: Setting): Promise<Scope[]> {
  const { target, periods } = question;
  let scopes = periods?.map(periodScope) ?? [ALL_HISTORY];
  if (isAboutOneSession(question, open.sessionId !== undefined)) {
    const session = await sessionOrLatest(api, target === 'latest' ? undefined : open.sessionId);
    if (session) scopes = scopes.map((scope) => sessionScope(session, scope));
  }
  if (target === 'here' && workspace !== null) scopes = narrowed(scopes, 'workspace', [workspace]);
  for (const key of NAME_KEYS) {
    if (question[key]) scopes = narrowed(scopes, key, question[key].names);
  }
  return scopes;
}

export async function computeAnswer(question: Question, setting: Setting): Promise<Answer> {
  const { form, target, count = DEFAULT_ROWS } = question;
  const { api, open, workspace } = setting;
  const reading = wordingOf(question);
  const lacking = (caveat: string) => ({ reading, sections: [], caveats: [caveat] });
  if (target === 'here' && workspace === null) return lacking('No project is open.');
  if (target === 'call') {
    if (!open.callId) return lacking('No call is selected.');
    const detail = await api.get('/api/calls/:id', { id: open.callId });
    return { reading, sections: [callSection(detail)], caveats: [] };
  }

  const { model } = question;
  const isSum = form === SPEND && model !== undefined && model.names.length > 1;
  const answer: Answerer = isSum ? (asked) => spendOnModels(asked, model) : form.answer;
  const scopes = await scopesOf(isSum ? { ...question, model: undefined } : question, setting);
  const sections: Section[] = [];
  for (const scope of scopes.slice(0, MAX_SCOPES)) {
    sections.push(...(await answer({ api, scope, limit: Math.min(count, MAX_ROWS) })));
  }
  const isCut = scopes.length > MAX_SCOPES;
  return {
    reading,
    sections,
    caveats: isCut ? [`Shows ${MAX_SCOPES} of ${scopes.length} matches.`] : [],
  };
}
