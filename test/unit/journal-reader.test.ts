import { appendFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { beforeEach, describe, expect, it } from 'vitest';
import { journalPath } from '../../src/journal/files';
import { encodeFrame, MARKER } from '../../src/journal/frame';
import { IncompleteBodyError, JournalReader } from '../../src/journal/reader';
import { JournalWriter } from '../../src/journal/writer';
import type { JsonObject } from '../../src/util/json';
import { temporaryDirectory } from '../support/environment';
import { entriesOf, requestHead, writeCall } from '../support/store/journals';

/** `b` resends what `a` said, and `c` shares nothing with either. */
const REQUESTS: Record<string, string> = {
  a: '{"messages":["first"]}',
  b: '{"messages":["first","second"]}',
  c: 'not JSON',
  later: '{"messages":["first","second","third"]}',
};

let path: string;
beforeEach(() => {
  path = join(temporaryDirectory(), 'test.journal');
});

function write(...ids: string[]): Buffer {
  const writer = new JournalWriter(path);
  for (const id of ids) writeCall(writer, id, REQUESTS[id]!, `reply to ${id}`);
  return readFileSync(path);
}

function read(): JournalReader {
  const reader = new JournalReader(path);
  reader.readMore();
  return reader;
}

/** The calls that are whole. Any other must say so, or have no end, and never be wrong. */
function wholeCalls(reader: JournalReader): string[] {
  return [...reader.calls.values()].flatMap((call) => {
    if (call.gaps.length > 0) {
      expect(() => call.requestBody()).toThrow(IncompleteBodyError);
      expect(call.requestJson()).toBeUndefined();
      return [];
    }
    expect(call.requestBody().toString()).toBe(REQUESTS[call.id]);
    expect(call.responseBody().toString()).toBe(call.end ? `reply to ${call.id}` : '');
    return call.end ? [call.id] : [];
  });
}

describe('a journal', () => {
  it('gives back any bodies exactly, markers and all', () => {
    const chunk = fc.oneof(fc.uint8Array(), fc.constantFrom(MARKER, MARKER.subarray(0, 3)));
    const body = fc.array(chunk).map((chunks) => Buffer.concat(chunks));
    const property = fc.property(fc.array(fc.tuple(body, body), { maxLength: 4 }), (calls) => {
      rmSync(path, { force: true });
      for (const [index, bodies] of calls.entries()) {
        writeCall(new JournalWriter(path), String(index), ...bodies);
      }
      const stored = [...read().calls.values()];
      expect(stored.map((call) => [call.requestBody(), call.responseBody()])).toEqual(calls);
    });
    fc.assert(property);
  });

  it('can be followed as it grows byte by byte', () => {
    const bytes = write('a', 'b', 'c');
    rmSync(path);
    const reader = read();
    for (const byte of bytes) {
      appendFileSync(path, Buffer.of(byte));
      reader.readMore();
    }
    expect(wholeCalls(reader)).toEqual(['a', 'b', 'c']);
    expect([reader.offset, reader.gaps]).toEqual([bytes.length, []]);
  });

  it('can be read a little at a time, and updates its calls in place', () => {
    write('a');
    const reader = new JournalReader(path);
    const steps = [reader.readMore(1), reader.readMore(1), reader.readMore(1)];
    expect(steps.map(({ changed, more }) => [changed.length, more])).toEqual([
      [0, true],
      [1, true],
      [1, false],
    ]);
    expect(steps[1]?.changed[0]).toBe(steps[2]?.changed[0]);
  });

  it('parses a piece once for all the calls that hold it', () => {
    const writer = new JournalWriter(path);
    writeCall(writer, 'a', '{"messages":[{"n":1}]}');
    writeCall(writer, 'b', '{"messages":[{"n":1},{"n":2}]}');
    const [a, b] = [...read().calls.values()].map(
      (call) => ((call.requestJson() as JsonObject).messages as JsonObject[])[0],
    );
    expect(a).toBe(b);
  });

  it('skips the records and fields of a later release', () => {
    writeFileSync(path, encodeFrame(Buffer.from('{"type":"hologram"}\nbytes')));
    appendFileSync(path, encodeFrame(Buffer.from('{"type":"pin","pinned":true,"at":1,"by":2}\n')));
    write('a');
    const reader = read();
    expect([wholeCalls(reader), reader.gaps]).toEqual([['a'], []]);
    expect(reader.annotations).toEqual([{ type: 'pin', pinned: true, at: 1 }]);
  });

  it('reads a call with a provider and a transport of a later release', () => {
    const unknown = { provider: 'acme', transport: 'quic' };
    write('a');
    const frames = entriesOf(path).map(({ record, bytes }) => {
      const request = record.type === 'call' ? { ...record.request, ...unknown } : undefined;
      return encodeFrame(Buffer.from(`${JSON.stringify({ ...record, request })}\n${bytes}`));
    });
    writeFileSync(path, Buffer.concat(frames));
    const reader = read();
    expect([wholeCalls(reader), reader.gaps]).toEqual([['a'], []]);
    expect(reader.calls.get('a')?.request).toMatchObject(unknown);
  });

  it('has an id that cannot leave its folder', () => {
    expect(() => journalPath('data', '../engine')).toThrow('journal id');
  });
});

describe('a damaged journal', () => {
  it('keeps what came before a cut at any byte, and what is added after it', () => {
    const bytes = write('a', 'b', 'c');
    const ends = entriesOf(path).map(({ offset, size }) => offset + size);
    for (let cut = 0; cut < bytes.length; cut++) {
      writeFileSync(path, bytes.subarray(0, cut));
      const before = ['a', 'b', 'c'].filter((_, index) => ends[3 * index + 2]! <= cut);
      const reader = read();
      expect(wholeCalls(reader)).toEqual(before);
      write('later');
      reader.readMore();
      expect(wholeCalls(reader)).toEqual([...before, 'later']);
      expect(reader.gaps).toHaveLength(cut === 0 || ends.includes(cut) ? 0 : 1);
    }
  });

  it('loses only the calls that need a changed byte, and says so', () => {
    const bytes = write('a', 'b', 'c');
    const needs = ['ab', 'a', 'a', 'b', 'b', 'b', 'c', 'c', 'c'];
    for (const [index, { offset, size }] of entriesOf(path).entries()) {
      for (let at = offset; at < offset + size; at++) {
        writeFileSync(path, bytes.with(at, bytes[at]! ^ (1 << (at % 8))));
        write('later');
        const reader = read();
        const spared = ['a', 'b', 'c'].filter((id) => !needs[index]?.includes(id));
        expect(wholeCalls(reader)).toEqual([...spared, 'later']);
        expect(reader.gaps).toEqual([expect.stringContaining(`${offset} and ${offset + size}`)]);
      }
    }
  });

  it('is never wrong, whatever replaces any stretch of it', () => {
    const bytes = write('a', 'b', 'c');
    const at = fc.nat(bytes.length);
    const junk = fc.oneof(fc.uint8Array({ maxLength: 300 }), fc.constant(MARKER));
    const property = fc.property(at, at, junk, (start, end, middle) => {
      writeFileSync(path, Buffer.concat([bytes.subarray(0, start), middle, bytes.subarray(end)]));
      write('later');
      expect(wholeCalls(read())).toContain('later');
    });
    fc.assert(property, { numRuns: 500 });
  });

  it('takes no record from a captured body that is itself a journal', () => {
    const inner = encodeFrame(Buffer.from('{"type":"pin","pinned":true,"at":1}\n'));
    writeCall(new JournalWriter(path), 'outer', inner);
    writeFileSync(path, readFileSync(path).subarray(1));
    expect(read().annotations).toEqual([]);
  });

  it('gives out no piece number again after a loss', () => {
    write('a');
    const [pieces] = entriesOf(path);
    writeFileSync(path, readFileSync(path).subarray(0, pieces!.size - 1));
    write('c');
    expect(entriesOf(path)[0]?.record).toSatisfy((record: JsonObject) => Number(record.first) >= 4);
  });

  it('is written correctly after another writer, or a deletion', () => {
    const writer = new JournalWriter(path);
    writeCall(writer, 'a', REQUESTS.a!, 'reply to a');
    write('c');
    writeCall(writer, 'b', REQUESTS.b!, 'reply to b');
    expect(wholeCalls(read())).toEqual(['a', 'c', 'b']);
    rmSync(path);
    writeCall(writer, 'later', REQUESTS.later!, 'reply to later');
    expect(wholeCalls(read())).toEqual(['later']);
  });

  it('keeps the start of a response that lost its middle, and its end', () => {
    const writer = new JournalWriter(path);
    const call = { id: 'a', startedAt: 1, run: 'run', subscription: false, gaps: [] };
    writer.addCall({ ...call, request: requestHead() }, []);
    const part = { head: null, sizes: [3], times: [1], end: null, gaps: [] };
    const end = { ending: 'complete', atMs: 2 } as const;
    writer.addResponse('a', { ...part, part: 0, bytes: Buffer.from('one') });
    writer.addResponse('a', { ...part, part: 2, bytes: Buffer.from('end'), end });
    writer.flush();
    const stored = read().calls.get('a');
    expect(stored?.responseBody().toString()).toBe('one');
    expect(stored).toMatchObject({ end, gaps: [expect.stringContaining('response was lost')] });
  });
});
