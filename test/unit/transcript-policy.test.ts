import { appendFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { readSpans, saveSpan, spansPath } from '../../src/attach/spans';
import { agentsInPs } from '../../src/launch/processes';
import type { Span, TranscriptPolicy } from '../../src/model/transcript-choice';
import { admitter, type Candidate } from '../../src/transcripts/admit';
import { temporaryDirectory } from '../support/environment';

const CALL: Candidate = { command: 'claude', workspace: '/shed/src', startedAt: 20, endedAt: 30 };

function span(kind: Span['kind'], fields: Partial<Span> = {}): Span {
  return { id: kind, kind, folder: '/shed', from: 10, to: null, ...fields };
}

const missed = span('missed', { command: 'claude' });

it.each<[string, Partial<TranscriptPolicy>, string]>([
  ['on', {}, 'all'],
  ['figures', { mode: 'figures' }, 'figures'],
  ['off, even of an agent that missed its shim', { mode: 'off', spans: [missed] }, 'no'],
  ['ask', { mode: 'ask' }, 'no'],
  ['ask, of an agent that missed its shim', { mode: 'ask', spans: [missed] }, 'all'],
  ['ask, after that agent ended', { mode: 'ask', spans: [{ ...missed, to: 15 }] }, 'no'],
  ['ask, beside another agent', { mode: 'ask', spans: [{ ...missed, command: 'codex' }] }, 'no'],
  ['ask, in a pause', { mode: 'ask', spans: [missed, span('paused')] }, 'no'],
  ['a pause that ends during the call', { spans: [span('paused', { to: 25 })] }, 'no'],
  ['a pause that was over', { spans: [span('paused', { to: 15 })] }, 'all'],
  ['a pause of a folder with a like name', { spans: [span('paused', { folder: '/she' })] }, 'all'],
  ['capture off', { spans: [span('off')] }, 'no'],
  ['a busy uncaptured terminal', { spans: [span('uncaptured', { folder: null })] }, 'no'],
  ['a figures-only folder', { figuresOnly: ['/shed'] }, 'figures'],
])('%s', (_, policy, expected) => {
  const admit = admitter({ mode: 'on', spans: [], figuresOnly: [], homes: [], ...policy });
  expect(admit(CALL)).toBe(expected);
});

it('keeps the last word on each span, past a line that a crash cut', () => {
  const dataDir = temporaryDirectory();
  saveSpan(dataDir, span('off'));
  appendFileSync(spansPath(dataDir), '\n{"id":"cut');
  saveSpan(dataDir, span('off', { to: 40 }));
  expect(readSpans(dataDir)).toEqual([span('off', { to: 40 })]);
});

it('finds the agents at work in what ps prints on macOS', () => {
  const table = [
    '  71 /Users/a/.local/bin/claude --resume PWD=/Users/a/my shed TRACEPANE_WINDOW=w1',
    '  72 node --no-warnings /opt/homebrew/bin/gemini PWD=/Users/a',
    '  73 claude --version PWD=/Users/a',
    '  74 vim claude PWD=/Users/a',
  ];
  expect(agentsInPs(table.join('\n'))).toMatchObject([
    { pid: 71, command: 'claude', cwd: '/Users/a/my shed', env: { TRACEPANE_WINDOW: 'w1' } },
    { pid: 72, command: 'gemini' },
  ]);
});
