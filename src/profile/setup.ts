import { formatCount, plural, shortModel } from '../model/format';
import {
  subjectIdOf,
  SUBJECT_KINDS,
  type CacheTtl,
  type SetupEdit,
  type SubjectKind,
} from '../model/subjects';
import { HOUR, type Tokens } from '../model/units';
import { groupBy } from '../util/group-by';
import type { Digest, DigestSubject } from './digest/digest';
import { BUILT_IN_TOOLS, SYSTEM_PROMPT } from './digest/subject-table';
import type { Alteration } from './what-if';

/** A system prompt names the day, the folder and the like, so it is never quite the same. */
const SYSTEM_NOISE: Tokens = 40;
/** More edits of one kind than this are told as one. */
const MOST_NAMED = 3;

const TOPICS: Partial<Record<SubjectKind, SetupEdit['what']>> = {
  instructions: 'instructions',
  skill: 'skills',
  subagent: 'tools',
  'mcp-server': 'tools',
};
const CLIENT_TOPICS = new Map<string, SetupEdit['what']>([
  [SYSTEM_PROMPT.name, 'system'],
  [BUILT_IN_TOOLS.name, 'tools'],
]);

/** All that a session begins with, whatever its task. */
export interface Setup {
  /** By subject id. */
  parts: Map<string, DigestSubject>;
  /** By `main` or the subagent's type. */
  models: Map<string, string>;
  cacheTtl: CacheTtl | null;
  client: string;
  clientVersion: string | null;
}

function topicOf({ kind, name }: DigestSubject): SetupEdit['what'] | undefined {
  return kind === 'client' ? CLIENT_TOPICS.get(name) : TOPICS[kind];
}

function cacheTtlOf({ calls, agents, tariffs }: Digest): CacheTtl | null {
  const step = calls.find(({ kind, agent }) => kind === 'step' && agents[agent]?.name === 'main');
  if (!step?.ttlMs || tariffs[step.tariff]?.caching !== 'explicit') return null;
  return step.ttlMs >= HOUR ? '1h' : '5m';
}

/** What a session does not show is taken to be as it was `before`. */
export function setupOf(digest: Digest, before?: Setup): Setup {
  const parts = new Map<string, DigestSubject>();
  for (const subject of digest.subjects) {
    if (!topicOf(subject)) continue;
    const id = subjectIdOf(subject);
    // A server that is slow to start misses the first request.
    const late = subject.kind === 'mcp-server' ? before?.parts.get(id) : undefined;
    const part = subject.standingEstimate > 0 ? subject : late;
    if (part) parts.set(id, part);
  }
  const models = new Map(before?.models);
  for (const { name, model } of digest.agents.toReversed()) if (model) models.set(name, model);
  const { client, clientVersion } = digest;
  return { parts, models, cacheTtl: cacheTtlOf(digest), client, clientVersion };
}

interface PartChange {
  id: string;
  part: DigestSubject;
  was: DigestSubject | undefined;
  is: DigestSubject | undefined;
  tokens: Tokens;
}

function changedParts(before: Setup, after: Setup): PartChange[] {
  return [...new Map([...before.parts, ...after.parts])].flatMap(([id, part]) => {
    const [was, is] = [before.parts.get(id), after.parts.get(id)];
    const grown = (is?.standingEstimate ?? 0) - (was?.standingEstimate ?? 0);
    const noise = topicOf(part) === 'system' ? SYSTEM_NOISE : 1;
    if (was && is && Math.abs(grown) <= noise && was.fingerprint === is.fingerprint) return [];
    return { id, part, was, is, tokens: (grown * part.standingTokens) / part.standingEstimate };
  });
}

function sizeChange(tokens: Tokens): string {
  if (tokens === 0) return 'was edited';
  return `${tokens > 0 ? 'grew' : 'shrank'} by ${plural(Math.abs(tokens), 'token')}`;
}

/** The sections of an instruction file are told as one. */
function editOf(changes: [PartChange, ...PartChange[]], before: Setup, after: Setup): SetupEdit {
  const [{ part }] = changes;
  const { kind, name } = part;
  const tokens = Math.round(changes.reduce((sum, change) => sum + change.tokens, 0));
  const isIn = ({ parts }: Setup) =>
    [...parts.values()].some((it) => it.kind === kind && it.name === name);
  const subject =
    kind === 'instructions' || kind === 'client' ? name : `${SUBJECT_KINDS[kind]} ${name}`;
  const size = `(${plural(Math.abs(tokens), 'token')})`;
  let text = `${subject} ${sizeChange(tokens)}`;
  if (!isIn(before)) text = `${subject} was added ${size}`;
  if (!isIn(after)) text = `${subject} was removed ${size}`;
  return { what: topicOf(part) ?? 'tools', text, tokens };
}

function partEdits(before: Setup, after: Setup): SetupEdit[] {
  const byKind = groupBy(changedParts(before, after), ({ part }) => part.kind);
  return [...byKind].flatMap(([kind, changes]) => {
    const byName = groupBy(changes, ({ part }) => part.name);
    const edits = [...byName.values()].map((group) => editOf(group, before, after));
    const [first] = edits;
    if (!first || edits.length <= MOST_NAMED || kind === 'instructions') return edits;
    const tokens = edits.reduce((sum, edit) => sum + edit.tokens, 0);
    const noun = kind === 'mcp-server' ? 'MCP servers' : `${kind}s`;
    const text = `${formatCount(edits.length)} ${noun} changed, and their text ${sizeChange(tokens)}`;
    return { what: first.what, text, tokens };
  });
}

/** A reply may name a model with its date or without. */
function isSameModel(first: string, second: string): boolean {
  const isAlias = first.startsWith(second) || second.startsWith(first);
  return isAlias && shortModel(first) === shortModel(second);
}

function changedModels(before: Setup, after: Setup) {
  return [...after.models].flatMap(([agent, model]) => {
    const was = before.models.get(agent);
    return was === undefined || isSameModel(was, model) ? [] : { agent, was, model };
  });
}

/** The largest come first. */
export function editsBetween(before: Setup, after: Setup): SetupEdit[] {
  const edits = partEdits(before, after).sort((a, b) => Math.abs(b.tokens) - Math.abs(a.tokens));
  for (const { agent, was, model } of changedModels(before, after)) {
    const who = agent === 'main' ? 'The model' : `The model of ${agent}`;
    edits.push({ what: 'model', text: `${who} went from ${was} to ${model}`, tokens: 0 });
  }
  for (const [what, name, was, is] of [
    ['cache', 'The cache lifetime', before.cacheTtl, after.cacheTtl],
    ['client', after.client, before.clientVersion, after.clientVersion],
  ] as const) {
    if (was && is && was !== is)
      edits.push({ what, text: `${name} went from ${was} to ${is}`, tokens: 0 });
  }
  return edits;
}

/** What makes a session that had one set-up run with another, in three parts. */
export function alterationsBetween(before: Setup, after: Setup) {
  const resize = new Map<string, number>();
  let addedTokens = 0;
  for (const { id, was, is, tokens } of changedParts(before, after)) {
    if (was) resize.set(id, (is?.standingEstimate ?? 0) / was.standingEstimate);
    else addedTokens += tokens;
  }
  const cacheTtl = after.cacheTtl === before.cacheTtl ? null : after.cacheTtl;
  const text: Alteration[] = [{ resize, addedTokens }];
  const cache: Alteration[] = cacheTtl && before.cacheTtl ? [{ agent: 'main', cacheTtl }] : [];
  const models = changedModels(before, after).map(({ agent, model }): Alteration => ({
    agent,
    model,
  }));
  return { text, cache, models };
}
