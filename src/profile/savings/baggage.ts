// What every call carries, and might do without.

import { CLIENTS } from '../../clients';
import { baseName, formatTokens, plural } from '../../model/format';
import type { Subject, SubjectKind } from '../../model/subjects';
import type { Tokens, Usd } from '../../model/units';
import { groupBy } from '../../util/group-by';
import type { Candidate, Source, WorkRecord } from './record';

/** In fewer calls, a server or a skill may just not have been needed yet. */
const LEAST_CALLS = 10;
/** About the 200 lines that Anthropic advises for CLAUDE.md. */
const LONG_INSTRUCTIONS: Tokens = 2500;
const MOST_NAMED = 5;
const BUILT_IN_SERVERS = CLIENTS.flatMap(({ builtInServers = [] }) => builtInServers);
const LOCK_FILE = /^(.+\.lock|package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|go\.sum)$/;

function usdOf(subjects: readonly Subject[]): Usd {
  return subjects.reduce((sum, { costUsd }) => sum + (costUsd ?? 0), 0);
}

function tokensOf(subjects: readonly Subject[]): Tokens {
  return subjects.reduce((sum, { standingTokens }) => sum + standingTokens, 0);
}

function listed(names: string[]): string {
  const rest = names.length - MOST_NAMED;
  const shown = rest > 1 ? [...names.slice(0, MOST_NAMED), `${rest} more`] : names;
  return new Intl.ListFormat('en-GB').format(shown);
}

function without(subjects: [Subject, ...Subject[]]) {
  return {
    changes: [{ without: subjects.map(({ id }) => id) }],
    mostUsd: usdOf(subjects),
    sessionId: subjects[0].example.sessionId,
  };
}

function unused({ subjects, callCount }: WorkRecord, kind: SubjectKind): Subject[] {
  if (callCount < LEAST_CALLS) return [];
  return subjects.filter((subject) => subject.kind === kind && subject.useCount === 0);
}

function isCurrent({ current }: WorkRecord, subject: Subject): boolean {
  return current.some(({ id }) => id === subject.id);
}

export const unusedServers: Source = (record) =>
  unused(record, 'mcp-server')
    .filter(({ name }) => !BUILT_IN_SERVERS.includes(name))
    .map((server): Candidate => {
      const { name, standingTokens, sessionCount } = server;
      const size = `Its tools and instructions add about ${formatTokens(standingTokens)} tokens to every call.`;
      return {
        kind: 'mcp-server',
        key: name,
        title: `Turn off the MCP server ${name}`,
        evidence: [
          `It was loaded in ${plural(sessionCount, 'session')} and never used.`,
          ...(standingTokens > 0 ? [size] : []),
        ],
        advice: 'The agent can no longer call its tools.',
        fix: { kind: 'mcp-server', name },
        isDone: !isCurrent(record, server),
        ...without([server]),
      };
    });

/** One skill's entry is small, so they are offered together. */
export const unusedSkills: Source = (record) => {
  const [first, ...others] = unused(record, 'skill').filter((skill) => {
    return isCurrent(record, skill) && record.fixer?.isOwnSkill(skill.name, record.site);
  });
  if (!first) return [];
  const names = [first, ...others].map(({ name }) => name).sort();
  const candidate: Candidate = {
    kind: 'skills',
    key: names.join(),
    title: `Turn off ${plural(names.length, 'unused skill')}`,
    evidence: [
      `The agent never used ${listed(names)}.`,
      `Listing ${others.length > 0 ? 'them' : 'it'} adds about ${formatTokens(tokensOf([first, ...others]))} tokens to every call.`,
    ],
    advice: 'The agent is no longer told of them. Their files stay.',
    fix: { kind: 'skills', names },
    ...without([first, ...others]),
  };
  return [candidate];
};

export const lockFiles: Source = ({ subjects }) => {
  const files = subjects.filter(
    ({ kind, name }) => kind === 'file' && LOCK_FILE.test(baseName(name)),
  );
  return [...groupBy(files, ({ name }) => baseName(name))].map(([name, group]): Candidate => {
    const uses = group.reduce((sum, { useCount }) => sum + useCount, 0);
    const tokens = group.reduce((sum, { billedTokens }) => sum + billedTokens, 0);
    return {
      kind: 'lock-file',
      key: name,
      title: `Keep the agent from reading ${name}`,
      evidence: [
        `It was opened ${uses === 1 ? 'once' : plural(uses, 'time')}, and later calls carried it again: ${formatTokens(tokens)} tokens in all.`,
      ],
      advice: 'The agent can ask the package manager for a version instead.',
      fix: { kind: 'lock-file', name },
      ...without(group),
    };
  });
};

/** The largest sections, until what is left is not long. */
function excessOf(sections: Subject[]): Subject[] {
  const kept = sections.toSorted((first, second) => first.standingTokens - second.standingTokens);
  const excess: Subject[] = [];
  while (tokensOf(kept) > LONG_INSTRUCTIONS) excess.push(...kept.splice(-1));
  return excess;
}

export const longInstructions: Source = ({ subjects, current }) => {
  const standing = current.filter(({ kind }) => kind === 'instructions');
  return [...groupBy(standing, ({ path }) => path ?? '')].flatMap(([path, sections]) => {
    const excess = excessOf(sections);
    if (excess.length === 0) return [];
    const [{ id, name, heading, example }] = sections;
    const suffixOf = (mark: string) => (heading === null ? 0 : mark.length + heading.length);
    const file = name.slice(0, name.length - suffixOf(' › '));
    const fileId = id.slice(0, id.length - suffixOf('#'));
    // What stands before the first heading has the id of the whole file.
    const isWhole = excess.length === sections.length || excess.some((it) => it.heading === null);
    const named = excess.map((it) => `“${it.heading ?? ''}” (${formatTokens(it.standingTokens)})`);
    const candidate: Candidate = {
      kind: 'instructions',
      key: file,
      title: `Shorten ${file}`,
      evidence: [
        `It adds about ${formatTokens(tokensOf(sections))} tokens to every call.`,
        isWhole
          ? 'The figure is for the whole file, so a cut saves its share of that.'
          : `The figure is for taking out ${listed(named)}.`,
      ],
      advice: 'Move what only some tasks need into a skill, or into a file that this one names.',
      fix: null,
      path,
      changes: [{ without: isWhole ? [fileId] : excess.map((it) => it.id) }],
      mostUsd: usdOf(subjects.filter((it) => it.path === path)),
      sessionId: example.sessionId,
    };
    return candidate;
  });
};
