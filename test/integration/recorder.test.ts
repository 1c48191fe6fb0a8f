import { randomBytes } from 'node:crypto';
import { readdirSync, statSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { journalIdOf, journalPath, listJournals } from '../../src/journal/files';
import { JournalReader } from '../../src/journal/reader';
import { MIB } from '../../src/model/units';
import { temporaryDirectory } from '../support/environment';
import { entriesOf, requestHead } from '../support/store/journals';
import { PATIENT, testRecorder } from '../support/store/recorder';

const headers = [['X-Session-Id', 'one']] as const;
const JOURNAL = journalIdOf('one');

describe('the recorder', () => {
  it('stores the wire facts of a call, with the times of its clock', async () => {
    const { recorder, open, calls } = testRecorder();
    const origin = { id: 'w1', kind: 'window', workspace: '/project' } as const;
    let now = 5000;
    const tap = open({ headers, origin, body: '{ "messages": [1, 2] }\n', clock: () => now });
    now += 20;
    tap.responseStart(200, [['Request-Id', 'r1']]);
    tap.responseData(Buffer.from('ab'));
    now += 15;
    tap.responseData(Buffer.from('cde'));
    tap.end('reset', 'socket hang up');
    tap.responseData(Buffer.from('late'));
    await recorder.drained();

    const [call] = calls();
    expect(call).toMatchObject({
      journalId: JOURNAL,
      run: recorder.run,
      startedAt: 5000,
      request: { method: 'POST', headers, origin },
      response: { status: 200, headers: [['Request-Id', 'r1']], atMs: 20 },
      end: { ending: 'reset', atMs: 35, cause: 'socket hang up' },
      requestBytes: 23,
      responseBytes: 5,
      gaps: [],
    });
    expect(call?.requestBody().toString()).toBe('{ "messages": [1, 2] }\n');
    expect(call?.responseBody().toString()).toBe('abcde');
    expect(call?.arrivals()).toEqual([
      { bytes: 2, atMs: 20 },
      { bytes: 5, atMs: 35 },
    ]);
  });

  it('stores a request that has no answer yet, and a stream as it flows', async () => {
    const { open, calls } = testRecorder();
    const tap = open({ body: 'question' });
    await expect.poll(() => calls()[0]?.requestBody().toString(), PATIENT).toBe('question');
    tap.responseStart(200, []);
    tap.responseData(Buffer.from('data: 1\n\n'));
    await expect.poll(() => calls()[0]?.responseBody().toString(), PATIENT).toBe('data: 1\n\n');
    expect(calls()[0]?.end).toBeNull();
  });

  it('counts a call as pending until the tick in which it reports the end written', async () => {
    const reports: unknown[] = [];
    const { recorder, send } = testRecorder({
      onWritten: (ids, ended) => reports.push([ids, ended, recorder.status().pending]),
    });
    send({ headers });
    expect(recorder.status().pending).toBe(1);
    await recorder.drained();
    expect(reports).toEqual([[[JOURNAL], 1, 0]]);
  });

  it('stores a response that came before the request was over', async () => {
    const { recorder, calls } = testRecorder();
    const tap = recorder.open(requestHead());
    tap.requestData(Buffer.from('{"messages":['));
    tap.responseStart(413, []);
    tap.responseData(Buffer.from('too large'));
    tap.end('complete');
    await recorder.drained();
    const [call] = calls();
    expect(call?.requestBody().toString()).toBe('{"messages":[');
    expect(call?.responseBody().toString()).toBe('too large');
    expect(call?.gaps).toEqual(['The call ended before all of the request had arrived.']);
  });

  it('stores each piece once, also after a restart', async () => {
    const messages = [{ role: 'user', content: 'first' }, { role: 'assistant' }];
    const first = testRecorder();
    await first.record({ headers, body: { messages } });
    await first.recorder.close();
    const body = { messages: [...messages, { role: 'user' }] };
    const call = await testRecorder({ dataDir: first.dataDir }).record({ headers, body });

    expect(call.requestJson()).toEqual(body);
    const stored = entriesOf(journalPath(first.dataDir, JOURNAL));
    const pieces = stored.filter(({ record }) => record.type === 'pieces');
    expect(pieces[1]?.bytes.toString()).toBe(',{"role":"user"}');
  });

  it('needs disk in step with what is new over 500 growing turns, and frees it', async () => {
    const { recorder, dataDir, send, calls } = testRecorder();
    const messages: object[] = [];
    const sizes = [];
    for (let turn = 1; turn <= 500; turn++) {
      const content = randomBytes(300).toString('base64');
      const marked = { role: 'user', content, cache_control: { type: 'ephemeral' } };
      send({ headers, body: { messages: [...messages, marked] } });
      messages.push({ role: 'user', content }, { role: 'assistant', content: `Reply ${turn}` });
      if (turn % 50 === 0) await recorder.drained();
      if (turn % 250 === 0) sizes.push(listJournals(dataDir)[0]?.size ?? 0);
    }
    expect(sizes[1]).toBeLessThan(2.1 * sizes[0]!);
    expect(sizes[1]).toBeLessThan(MIB);
    expect(calls().at(-1)?.requestJson()).toHaveProperty('messages.length', 999);

    await recorder.deleteJournals([JOURNAL]);
    expect(listJournals(dataDir)).toEqual([]);
  });

  it('discards the calls in flight of a deleted journal, and starts it clean', async () => {
    const { recorder, dataDir, open, record, calls } = testRecorder();
    const body = { messages: ['same'] };
    const stored = open({ headers, body });
    await recorder.drained();
    const uploading = recorder.open(requestHead({ headers }));
    await recorder.deleteJournals([JOURNAL]);
    expect(recorder.status()).toEqual({ pending: 0, dropped: 0, problems: [] });
    for (const tap of [stored, uploading]) tap.end('complete');
    await recorder.drained();
    expect(listJournals(dataDir)).toEqual([]);

    expect((await record({ headers, body })).requestJson()).toEqual(body);
    expect(calls()).toHaveLength(1);
  });

  it('stores names and pins, but not for a journal that is gone', async () => {
    const { recorder, dataDir, record } = testRecorder();
    const title = { type: 'title', title: 'Mine', at: 1 } as const;
    await expect(recorder.annotate(JOURNAL, title)).rejects.toThrow('no longer stored');
    await record({ headers });
    await recorder.annotate(JOURNAL, title);
    await recorder.annotate(JOURNAL, { type: 'pin', pinned: true, at: 2 });
    const reader = new JournalReader(journalPath(dataDir, JOURNAL));
    reader.readMore();
    expect(reader.annotations).toEqual([title, { type: 'pin', pinned: true, at: 2 }]);
  });

  it('stores what it holds when it closes, and ignores taps afterwards', async () => {
    const { recorder, open, send, calls } = testRecorder();
    await recorder.drained();
    const tap = open({ body: 'question' });
    tap.responseStart(200, []);
    tap.responseData(Buffer.from('half a li'));
    await recorder.close();
    tap.end('complete');
    send();
    expect(calls().map((call) => [call.responseBody().toString(), call.end])).toEqual([
      ['half a li', null],
    ]);
  });

  it('touches nothing until it may write', async () => {
    let allow = () => {};
    const mayWrite = new Promise<void>((resolve) => (allow = resolve));
    const { recorder, dataDir, send, calls } = testRecorder({ mayWrite });
    send();
    await testRecorder().record();
    expect(readdirSync(dataDir)).toEqual([]);
    allow();
    await recorder.drained();
    expect(calls()).toHaveLength(1);
  });

  it.runIf(process.platform !== 'win32')('keeps its files private', async () => {
    const dataDir = path.join(temporaryDirectory(), 'data');
    await testRecorder({ dataDir }).record({ headers });
    const names = ['', 'journals', 'format-version', `journals/${JOURNAL}.journal`];
    const modes = names.map((name) => statSync(path.join(dataDir, name)).mode & 0o777);
    expect(modes).toEqual([0o700, 0o700, 0o600, 0o600]);
  });
});
