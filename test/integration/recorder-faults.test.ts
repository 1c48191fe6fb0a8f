import { mkdirSync, readdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { journalFolder, journalIdOf, journalPath } from '../../src/journal/files';
import { MIB } from '../../src/model/units';
import { temporaryDirectory } from '../support/environment';
import { requestHead } from '../support/store/journals';
import { PATIENT, testRecorder, WORKER_PATH } from '../support/store/recorder';

const headers = [['x-session-id', 'one']] as const;
const body = { messages: ['hello'] };

/** The real worker, but for a crash when a request says so. */
function crashingWorker(): string {
  const file = path.join(temporaryDirectory(), 'worker.cjs');
  const source = `
    require('node:worker_threads').parentPort.on('message', (message) => {
      if (JSON.stringify(message).includes('x-crash')) throw new Error('Boom');
    });
    require(${JSON.stringify(WORKER_PATH)});`;
  writeFileSync(file, source);
  return file;
}

describe('a recorder in trouble', () => {
  it('counts and explains the calls that it cannot write, and recovers', async () => {
    const onStatus = vi.fn();
    const { recorder, dataDir, log, send, record } = testRecorder({ onStatus });
    writeFileSync(journalFolder(dataDir), 'a file in the way');
    send({ headers, body });
    send({ headers, body });
    await recorder.drained();
    expect(recorder.status()).toEqual({
      pending: 0,
      dropped: 2,
      problems: [expect.stringMatching(/^2 calls were forwarded but not recorded.*be written to/)],
    });
    expect(onStatus).toHaveBeenCalled();
    expect(log).toHaveLength(1);

    rmSync(journalFolder(dataDir), { recursive: true });
    expect((await record({ headers, body })).requestJson()).toEqual(body);
  });

  it.runIf(process.platform === 'linux')('says that the disk is full', async () => {
    const { recorder, dataDir, send } = testRecorder();
    mkdirSync(journalFolder(dataDir));
    symlinkSync('/dev/full', journalPath(dataDir, journalIdOf('one')));
    send({ headers, body });
    await recorder.drained();
    expect(recorder.status().problems).toEqual([
      '1 call was forwarded but not recorded in full: the disk is full.',
    ]);
  });

  it('ends a call that a failed write left open, once the disk is back', async () => {
    const { recorder, dataDir, open, calls } = testRecorder();
    const file = journalPath(dataDir, journalIdOf('one'));
    const tap = open({ headers, body });
    await recorder.drained();
    renameSync(file, `${file}.away`);
    mkdirSync(file);
    tap.responseStart(200, []);
    tap.responseData(Buffer.from('lost\n'));
    await expect.poll(() => recorder.status().dropped, PATIENT).toBe(1);
    rmSync(file, { recursive: true });
    renameSync(`${file}.away`, file);
    tap.responseData(Buffer.from('after the hole\n'));
    tap.end('aborted');

    await expect.poll(() => calls()[0]?.end?.ending, PATIENT).toBe('aborted');
    expect(calls()[0]).toMatchObject({
      response: { status: 200 },
      responseBytes: 0,
      gaps: [expect.stringContaining('Part of the response was not recorded')],
    });
    expect(recorder.status()).toMatchObject({ pending: 0, dropped: 1 });
  });

  it('records on after its folder is removed', async () => {
    const { dataDir, record } = testRecorder();
    await record({ headers, body });
    rmSync(dataDir, { recursive: true });
    expect((await record({ headers, body })).requestJson()).toEqual(body);
  });

  it('replaces a crashed worker, and leaves its open calls to an earlier run', async () => {
    const { recorder, open, send, record, calls } = testRecorder({ workerPath: crashingWorker() });
    const firstRun = recorder.run;
    const inFlight = open({ headers, body });
    await recorder.drained();
    send({ headers: [['x-crash', '1']] });
    await expect.poll(() => recorder.run, PATIENT).not.toBe(firstRun);
    inFlight.end('complete');
    expect(recorder.status()).toEqual({
      pending: 0,
      dropped: 2,
      problems: [expect.stringContaining('the recorder crashed')],
    });

    expect((await record({ headers, body })).requestJson()).toEqual(body);
    expect(calls()[0]).toMatchObject({ run: firstRun, end: null });
  });

  it('drops calls, and holds none, where no worker can start', async () => {
    const workerPath = path.join(temporaryDirectory(), 'missing.js');
    const { recorder, send } = testRecorder({ workerPath });
    send();
    await expect.poll(() => recorder.status(), PATIENT).toMatchObject({ pending: 0, dropped: 1 });
  });

  it('cuts calls once its queue is full, says so, and recovers', async () => {
    const { recorder, send, record, calls } = testRecorder({ maxBodyBytes: 16 * MIB });
    const large = Buffer.alloc(15 * MIB);
    for (let index = 0; index < 7; index++) send({ headers, body: large });
    await recorder.drained();
    expect(recorder.status()).toEqual({
      pending: 0,
      dropped: 2,
      problems: [expect.stringContaining('faster than they could be stored')],
    });
    expect(calls().map(({ gaps }) => gaps.length)).toEqual([0, 0, 0, 0, 0, 1, 1]);
    expect((await record({ headers, body: large })).gaps).toEqual([]);
  });

  it.each([
    [64, 30, 5, 5],
    [16, 15, 7, 5],
  ])(
    'with a limit of %i MB, of %i MB sent %i times at once, keeps %i whole',
    async (limit, size, count, whole) => {
      const { recorder, calls } = testRecorder({ maxBodyBytes: limit * MIB });
      const chunk = Buffer.alloc(MIB, 'a');
      const taps = Array.from({ length: count }, () => recorder.open(requestHead({ headers })));
      for (let sent = 0; sent < size; sent++) for (const tap of taps) tap.requestData(chunk);
      for (const tap of taps) {
        tap.requestEnd();
        tap.end('complete');
      }
      await recorder.drained();
      const kept = calls().filter(({ gaps }) => gaps.length === 0);
      expect(kept.map((call) => call.requestBody().length)).toEqual(Array(whole).fill(size * MIB));
      expect(recorder.status().dropped).toBe(count - whole);
    },
  );

  it('takes no more calls than its queue can hold', async () => {
    const { recorder, open } = testRecorder({ mayWrite: new Promise(() => {}), maxBodyBytes: 1 });
    for (let index = 0; index < 20_000; index++) open();
    const { pending, dropped } = recorder.status();
    expect(dropped).toBeGreaterThan(0);
    expect(pending + dropped).toBe(20_000);
  });

  it('leaves the data of a newer release untouched', async () => {
    const dataDir = temporaryDirectory();
    writeFileSync(path.join(dataDir, 'format-version'), '2\n');
    const { recorder, send } = testRecorder({ dataDir });
    send({ headers, body });
    await recorder.drained();
    await expect(recorder.deleteJournals(['any'])).rejects.toThrow('newer Tracepane');
    expect(recorder.status()).toEqual({
      pending: 0,
      dropped: 1,
      problems: [expect.stringContaining('newer Tracepane (format 2')],
    });
    expect(readdirSync(dataDir)).toEqual(['format-version']);
  });
});
