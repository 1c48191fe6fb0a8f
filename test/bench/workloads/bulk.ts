import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import type { ImportResult } from '../../../src/model/transfer';
import { startTestEngine, type TestEngine } from '../../support/engine';
import { peakMemoryMb, REPORT_PEAK_MEMORY } from '../harness/peak-memory';
import type { Figure } from '../harness/report';
import { withRig } from '../harness/rig';
import { KB, MB, Target } from '../harness/target';
import { Conversation, PAUSE_HEADER, replyEvents, type BenchRequest } from '../harness/traffic';

const CALLS_A_SESSION = 100;
/** Agents drop old screenshots from their history, since a request has a limit. */
const SCREENSHOTS_KEPT = 3;
/** Between a smaller and a larger file, memory may differ by this much and still count as flat. */
const FLAT = { atMost: 1.25 };

/** The most memory that an engine holds from its start, through some work, to its end. */
async function peakOf(
  options: { upstream: string; dataDir?: string },
  work: (engine: TestEngine, relay: Target) => Promise<unknown>,
) {
  const engine = await startTestEngine({ ...options, env: REPORT_PEAK_MEMORY });
  await engine.settled();
  await work(engine, new Target(engine.baseUrl('anthropic').replace(/\/$/, ''), engine.pid));
  await engine.settled();
  return { mb: await peakMemoryMb(engine), dataDir: engine.dataDir };
}

/** Sessions that grow to 800 KB a request, as a browser's network panel would save them. */
function* harOf(bytes: number, made: { calls: number }): Generator<string> {
  yield '{"log":{"version":"1.2","entries":[';
  let conversation = new Conversation();
  for (let size = 0; size < bytes; made.calls++) {
    const step = made.calls % CALLS_A_SESSION;
    if (step === 0) conversation = new Conversation();
    const { serial, session, parts } = conversation.request();
    const entry = JSON.stringify({
      startedDateTime: new Date(Date.now() - 1e8 + made.calls * 1000).toISOString(),
      time: 500,
      request: {
        method: 'POST',
        url: 'https://api.anthropic.com/v1/messages',
        headers: [{ name: 'x-claude-code-session-id', value: session }],
        postData: { text: Buffer.concat(parts).toString() },
      },
      response: { status: 200, content: { text: replyEvents(serial).join('') } },
    });
    conversation.growTo((step + 1) * 8 * KB, serial);
    size += entry.length;
    yield (made.calls > 0 ? ',' : '') + entry;
  }
  yield ']}}';
}

/** A reply streams through the relay all the while, and must arrive whole. */
async function importHar(engine: TestEngine, relay: Target, bytes: number): Promise<void> {
  const request = new Conversation().request();
  const reply = text(await relay.open(request, { [PAUSE_HEADER]: 200 }));
  const made = { calls: 0 };
  const body = Readable.toWeb(Readable.from(harOf(bytes, made), { objectMode: false }));
  const init = { method: 'POST', body, duplex: 'half' } as RequestInit;
  assert.equal((await engine.api<ImportResult>('/api/import', init)).addedCalls, made.calls);
  assert.equal(await reply, replyEvents(request.serial).join(''));
}

function screenshot() {
  const data = randomBytes(0.75 * MB).toString('base64');
  return { type: 'image', source: { type: 'base64', media_type: 'image/png', data } };
}

function requestOf(session: string, serial: number, messages: object[]): BenchRequest {
  const body = { model: 'claude-sonnet-4-5', max_tokens: 1000, stream: true, messages };
  return { serial, session, parts: [Buffer.from(JSON.stringify(body))] };
}

async function recordScreenshots(relay: Target, count: number): Promise<void> {
  const messages: object[] = [{ role: 'user', content: 'Click through the app.' }];
  const results: { content: object[] }[] = [];
  for (let serial = 0; serial <= count; serial++) {
    await relay.call(requestOf('screenshots', serial, messages));
    const id = `toolu_${serial}`;
    const result = { type: 'tool_result', tool_use_id: id, content: [screenshot()] };
    results.push(result);
    const old = results.at(-SCREENSHOTS_KEPT - 1);
    if (old) old.content = [{ type: 'text', text: 'Left out.' }];
    messages.push(
      { role: 'assistant', content: [{ type: 'tool_use', id, name: 'Read', input: {} }] },
      { role: 'user', content: [result] },
    );
  }
}

async function exportedBytes(engine: TestEngine, format: string): Promise<number> {
  const response = await engine.fetch(`/api/export?format=${format}`);
  assert.ok(response.ok && response.body);
  let bytes = 0;
  for await (const chunk of response.body) bytes += chunk.length;
  return bytes;
}

async function exportPeaks(upstream: string, count: number, formats: string[]) {
  const { dataDir } = await peakOf({ upstream }, (_, relay) => recordScreenshots(relay, count));
  const peaks: number[] = [];
  for (const format of formats) {
    const { mb } = await peakOf({ upstream, dataDir }, async (engine) => {
      // Markdown leaves images out. The other formats hold each, at best compressed to its bytes.
      const least = format === 'markdown' ? count : count * 0.75 * MB;
      assert.ok((await exportedBytes(engine, format)) > least);
    });
    peaks.push(mb);
  }
  return peaks;
}

async function sendLargeRequests(engine: TestEngine, relay: Target): Promise<void> {
  const requests = [1, 2, 3, 4, 5].map((serial) => {
    const messages = Array.from({ length: 30 }, () => ({ role: 'user', content: [screenshot()] }));
    return requestOf(`large-${serial}`, serial, messages);
  });
  await Promise.all(requests.map((request) => relay.call(request)));
  await engine.settled();
  const unread = requests.map(({ parts }) => parts[0]);
  for (const { id } of (await engine.api<{ calls: { id: string }[] }>('/api/calls')).calls) {
    const stored = Buffer.from(
      await (await engine.fetch(`/api/calls/${id}/request`)).arrayBuffer(),
    );
    const at = unread.findIndex((sent) => sent.equals(stored));
    assert.ok(at >= 0, `The request of ${id} differs.`);
    unread.splice(at, 1);
  }
  assert.equal(unread.length, 0);
}

function growth(name: string, sizes: string[], [small, large]: number[]): Figure[] {
  return [
    { measure: `${name} ${sizes[0]}: peak memory (MB)`, value: small },
    { measure: `${name} ${sizes[1]}: peak memory (MB)`, value: large },
    { measure: 'The larger over the smaller', value: large / small, target: FLAT },
  ];
}

/** Peak memory of whole engines. The smaller files are large enough to fill the engine's caches. */
export function bulk(): Promise<Figure[]> {
  return withRig(async ({ direct: { baseUrl: upstream } }) => {
    const idle = await peakOf({ upstream }, async () => undefined);
    const imports: number[] = [];
    for (const bytes of [229 * MB, 916 * MB]) {
      imports.push((await peakOf({ upstream }, (...to) => importHar(...to, bytes))).mb);
    }
    const formats = ['html', 'har', 'tracepane', 'markdown'];
    const few = await exportPeaks(upstream, 57, formats);
    const many = await exportPeaks(upstream, 288, formats);
    const screenshots = ['57 screenshots of 1 MB', '288 screenshots'];
    return [
      { measure: 'An engine that does nothing: peak memory (MB)', value: idle.mb },
      ...growth('Importing a HAR file of', ['229 MB', '916 MB'], imports),
      ...formats.flatMap((format, at) => {
        return growth(`Exporting as ${format}`, screenshots, [few[at], many[at]]);
      }),
      {
        measure: 'Five 30 MB requests at once, read back whole: peak memory (MB)',
        value: (await peakOf({ upstream }, sendLargeRequests)).mb,
        target: { atMost: 1000 },
      },
    ];
  });
}
