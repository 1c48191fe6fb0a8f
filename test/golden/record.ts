// Records the journals of the golden traces from the real clients:
// npx vitest run --config test/golden/vitest.config.mjs -t NAME
import assert from 'node:assert/strict';
import { mkdirSync, rmSync } from 'node:fs';
import path from 'node:path';
import { test } from 'vitest';
import { journalFolder, journalPath, listJournals } from '../../src/journal/files';
import { JournalReader, type StoredCall } from '../../src/journal/reader';
import { JournalWriter } from '../../src/journal/writer';
import type { RequestHead } from '../../src/model/wire';
import { createSandbox } from '../support/agents';
import { ROOT as CHECKOUT } from '../support/checkout';
import { startTestEngine } from '../support/engine';
import { startModelServer } from '../support/model-server';
import { Filler, phrasesIn } from './filler';
import { GOLDEN } from './fixtures';
import { OWN_TEXTS, SCENARIOS } from './scenarios';

/** Stands for the sandbox, and has the same length as its path. */
const ROOT = '/home/dev/garden-shed';
const HOSTS = {
  anthropic: 'https://api.anthropic.com',
  openai: 'https://api.openai.com',
  gemini: 'https://generativelanguage.googleapis.com',
};
const UNREAD_HEADERS = /^(host|x-stainless-|sec-websocket-)/i;
const STREAMED_TEXT = /(?<="(?:partial_json|delta)":")(?:[^"\\]|\\.)*/g;

/** A path in a tool's input may be cut between any two events. */
function withRootInStream(stream: string, root: string): string {
  const joined = (stream.match(STREAMED_TEXT) ?? []).join('').replaceAll(root, ROOT);
  let end = 0;
  const mended = stream.replace(STREAMED_TEXT, ({ length }) => joined.slice(end, (end += length)));
  return mended.replaceAll(root, ROOT);
}

function withRoot(text: string, root: string): string {
  const dashed = (folder: string) => folder.replaceAll('/', '-');
  return text.replaceAll(root, ROOT).replaceAll(dashed(root), dashed(ROOT));
}

function neutralHead(request: RequestHead, root: string): RequestHead {
  const url = request.url.replace(/^\w+:\/\/[^/]+/, HOSTS[request.provider]);
  const headers = request.headers
    .filter(([name]) => !UNREAD_HEADERS.test(name))
    .map(([name, value]) => [name, /user-agent/i.test(name) ? value.split(' ')[0] : value]);
  return JSON.parse(withRoot(JSON.stringify({ ...request, url, headers }), root));
}

function copyCall(call: StoredCall, writer: JournalWriter, filler: Filler, root: string): void {
  const sent = withRoot(call.requestBody().toString(), root);
  const hasProse = sent !== '' && !call.request.figuresOnly;
  const request = hasProse ? JSON.stringify(filler.json(JSON.parse(sent))) : sent;
  const response = withRootInStream(call.responseBody().toString(), root);
  const { id, startedAt, run, subscription, gaps, end } = call;
  const head = neutralHead(call.request, root);
  const stored = JSON.stringify([head, request, response]);
  for (const folder of [path.basename(root), CHECKOUT]) {
    assert.ok(!stored.includes(folder), `The recording names ${folder}.`);
  }
  writer.addWholeCall(
    { id, startedAt, run, subscription, gaps, end, request: head, response: call.response },
    { request: Buffer.from(request), response: Buffer.from(response), arrivals: call.arrivals() },
  );
}

async function record(name: string): Promise<void> {
  const { run, refusesWebSockets, keepsFiguresOnly } = SCENARIOS[name];
  const sandbox = createSandbox();
  const root = path.dirname(sandbox.workspace);
  assert.equal(root.length, ROOT.length);
  const model = await startModelServer(undefined, { webSockets: !refusesWebSockets });
  const config = { figuresOnly: keepsFiguresOnly ? [sandbox.workspace] : [] };
  const engine = await startTestEngine({ upstream: model.url, config });
  const ownTexts = new Set(OWN_TEXTS);
  const play: typeof model.play = (script) =>
    model.play(async (request) => {
      const reply = await script(request);
      for (const phrase of phrasesIn(reply)) ownTexts.add(phrase);
      return reply;
    });
  try {
    await run({ sandbox, engine, model: { ...model, play } });
    await engine.settled();
  } finally {
    await engine.stop();
    await model.close();
    sandbox.remove();
  }

  const target = path.join(GOLDEN, name);
  rmSync(journalFolder(target), { recursive: true, force: true });
  mkdirSync(journalFolder(target), { recursive: true });
  const filler = new Filler(ownTexts);
  for (const { id } of listJournals(engine.dataDir)) {
    const writer = new JournalWriter(journalPath(target, id));
    const reader = new JournalReader(journalPath(engine.dataDir, id));
    for (const call of reader.readMore().changed) copyCall(call, writer, filler, root);
    writer.flush();
  }
  rmSync(path.dirname(engine.dataDir), { recursive: true });
}

process.env.TRACEPANE_TEST_ROOT = '/tmp';

test.each(Object.keys(SCENARIOS))('%s', record);
