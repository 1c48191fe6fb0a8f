import { appendFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { codexTranscripts } from '../../src/clients/codex/transcripts';
import { geminiCliTranscripts } from '../../src/clients/gemini-cli/transcripts';
import type { TranscriptCall, TranscriptSource } from '../../src/clients/transcripts/source';
import { parsePrompt, parseReply, routeOf } from '../../src/dialects';
import { textOf } from '../../src/model/message';
import { nothingSkipped } from '../../src/model/transcript';
import { totalTokens } from '../../src/model/usage';
import { writeFile } from '../support/agents';
import { ROOT } from '../support/checkout';
import { temporaryDirectory } from '../support/environment';

// The pinned clients are run in test/clients. These are the forms that older versions wrote.

/** What those versions wrote against the scripted server, with their long instructions cut. */
function rollouts(version: string): string[] {
  const folder = path.join(ROOT, 'test/fixtures/codex-rollouts', version);
  return readdirSync(folder).map((name) => path.join(folder, name));
}

async function callsIn(source: TranscriptSource, file: string, skipped = nothingSkipped()) {
  const calls = new Map<string, TranscriptCall>();
  for await (const call of source.open(file, skipped).readOn([file])) calls.set(call.key, call);
  return [...calls.values()];
}

/** Such as `step 3829: reasoning tool-use`. */
function summaryOf({ url, reply, note }: TranscriptCall): string {
  const body = Buffer.from(JSON.stringify(reply));
  const bytes = { status: 200, body, arrivals: [], transport: 'http' } as const;
  const { metering, blocks } = parseReply(routeOf('POST', url)!.dialect, bytes);
  const tokens = metering ? totalTokens(metering.usage) : 'unknown';
  return `${note.reading.kind} ${tokens}: ${blocks.map(({ type }) => type).join(' ')}`;
}

function historyOf({ url, request }: TranscriptCall): string[] {
  const { messages } = parsePrompt(routeOf('POST', url)!.dialect, request, url);
  return messages.map(({ blocks }) => textOf(blocks) || blocks.map(({ type }) => type).join());
}

describe('a Codex rollout', () => {
  it('keeps the keys of its calls when earlier rows are taken out', async () => {
    const [whole] = rollouts('0.47.0');
    const cut = path.join(temporaryDirectory(), 'rollout-cut.jsonl');
    writeFileSync(cut, readFileSync(whole, 'utf8').split('\n').toSpliced(2, 14).join('\n'));
    const keysIn = async (file: string) =>
      (await callsIn(codexTranscripts, file)).map(({ key }) => key);

    expect(await keysIn(cut)).toEqual((await keysIn(whole)).slice(2));
  });

  it('of 0.47, where a count comes before its reply and is written twice', async () => {
    const skipped = nothingSkipped();
    const calls = await callsIn(codexTranscripts, rollouts('0.47.0')[0], skipped);

    expect(calls.map(summaryOf)).toEqual([
      'step 3829: reasoning tool-use',
      'step 3866: text',
      'step 903875: reasoning tool-use',
      'compaction 3103: text',
      'step 3956: text',
    ]);
    expect(calls[0]).toMatchObject({
      branch: 'fix/shed',
      subscription: true,
      request: { model: 'gpt-5-codex' },
      note: {
        clientVersion: '0.47.0',
        workspace: '/home/dev/garden-shed/workspace',
        missing: ['system prompt', 'tools'],
        limits: [{ name: '5-hour', used: 0.12, resetsAt: Date.parse('2026-12-29T23:23:12Z') }],
      },
    });
    expect(calls[4].note.missing).toContain('history');
    expect(skipped).toEqual(nothingSkipped());
  });

  it('of 0.145, where a compaction has no count and a subagent copies its parent’s', async () => {
    const [main, child] = await Promise.all(
      rollouts('0.145.0').map((file) => callsIn(codexTranscripts, file)),
    );

    expect(main.map(summaryOf)).toEqual([
      'step 13673: reasoning tool-use',
      'step 13755: text',
      'step 13779: tool-use',
      'step 13797: tool-use',
      'step 913855: reasoning tool-use',
      'compaction unknown: unknown',
      'step 13683: text',
    ]);
    expect(child.map(summaryOf)).toEqual(['step 13697: reasoning tool-use', 'step 13774: text']);
    expect(child[0].note).toMatchObject({
      parentIdentity: main[0].note.identity,
      reading: { agentAlias: '/root/pots' },
    });
    const counts = rollouts('0.145.0').map(async (file) => codexTranscripts.countSessions?.(file));
    expect(await Promise.all(counts)).toEqual([1, 0]);
  });

  it.each([...rollouts('0.47.0'), ...rollouts('0.145.0')].map((file, at) => [at, file]))(
    'gives the same calls when it is read as it grows (%i)',
    async (_, whole) => {
      const file = path.join(temporaryDirectory(), path.basename(whole));
      const reader = codexTranscripts.open(file, nothingSkipped());
      const calls = new Map<string, TranscriptCall>();
      for (const line of readFileSync(whole, 'utf8').split('\n')) {
        appendFileSync(file, `${line}\r\n`);
        for await (const call of reader.readOn([file])) calls.set(call.key, call);
      }
      expect([...calls.values()]).toEqual(await callsIn(codexTranscripts, whole));
    },
  );

  it('leaves a turn that was rolled back out of later requests, and counts an unknown row', async () => {
    const lines = readFileSync(rollouts('0.47.0')[0], 'utf8').split('\n');
    const timestamp = '2026-12-29T22:23:12.500Z';
    lines.splice(
      lines.findIndex((line) => line.includes('And the attic')),
      0,
      JSON.stringify({ timestamp, type: 'weather', payload: {} }),
      JSON.stringify({
        timestamp,
        type: 'event_msg',
        payload: { type: 'thread_rolled_back', num_turns: 1 },
      }),
    );
    const file = path.join(temporaryDirectory(), 'rollout-1.jsonl');
    writeFileSync(file, lines.join('\n'));
    const skipped = nothingSkipped();

    const calls = await callsIn(codexTranscripts, file, skipped);

    expect(calls).toHaveLength(5);
    expect(historyOf(calls[2]).slice(1)).toEqual(['And the attic']);
    expect(skipped.unknownRows).toBe(1);
  });
});

it('a chat that Gemini CLI wrote as one object has its results inside its replies', async () => {
  const project = path.join(temporaryDirectory(), '.gemini/tmp/shed');
  const file = path.join(project, 'chats/session-2026-01-05T10-00-0a1b2c3d.json');
  const said = (id: number, type: string, content: string) => {
    return { id: `m${id}`, timestamp: `2026-01-05T10:00:0${id}.000Z`, type, content };
  };
  const counted = { model: 'gemini-2.5-pro', tokens: { input: 90, output: 7, thoughts: 3 } };
  const result = [{ functionResponse: { id: 'ls-1', name: 'ls', response: { output: 'pots' } } }];
  const toolCalls = [{ id: 'ls-1', name: 'ls', args: {}, result }];
  const messages = [
    said(1, 'user', 'Tidy up'),
    said(2, 'info', 'An update is ready.'),
    { ...said(3, 'gemini', ''), ...counted, toolCalls },
    { ...said(4, 'gemini', 'Done.'), ...counted },
  ];
  writeFile(file, `\ufeff${JSON.stringify({ sessionId: '0a1b2c3d', messages }, null, 2)}`);
  writeFile(path.join(project, '.project_root'), '/home/dev/shed\n');

  const calls = await callsIn(geminiCliTranscripts, file);

  expect(calls.map(summaryOf)).toEqual(['step 100: tool-use', 'step 100: text']);
  expect(historyOf(calls[1])).toEqual(['Tidy up', 'tool-use', 'pots']);
  expect(calls[1].note).toMatchObject({ identity: '0a1b2c3d', workspace: '/home/dev/shed' });
});
