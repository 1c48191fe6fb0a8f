import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { MIB } from '../../src/model/units';
import { ResponseMasker } from '../../src/recorder/masking/response';
import { Secrets } from '../../src/recorder/masking/secrets';

const maskOf = (text: string) => '*'.repeat(text.length);
const KEY = 'sk-made-up-0123456789abcdef';
const secrets = new Secrets([KEY]);

function cutAt(text: string, cuts: number[]): string[] {
  const ends = [...cuts.map((cut) => cut % text.length).sort((a, b) => a - b), text.length];
  return ends.map((end, index) => text.slice(ends[index - 1] ?? 0, end));
}

/** What is stored where a part is taken after every chunk. */
function stored(chunks: string[]): string {
  const masker = new ResponseMasker(secrets);
  const parts = chunks.map((chunk) => {
    masker.add(Buffer.from(chunk));
    return masker.take();
  });
  return Buffer.concat([...parts, masker.takeRest(false)]).toString();
}

describe('the search for secrets', () => {
  it('finds a secret of 16 characters or more at any position', () => {
    const property = fc.property(fc.string(), fc.base64String({ minLength: 16 }), (text, key) => {
      expect(new Secrets([key]).maskText(`${text}é${key}`)).toBe(`${text}é${maskOf(key)}`);
    });
    fc.assert(property);
  });

  it('leaves a shorter one alone', () => {
    expect(new Secrets(['fifteen-letters']).maskText('a fifteen-letters')).toBe(
      'a fifteen-letters',
    );
  });

  it('keeps our own and those in use among any number of passing ones', () => {
    const many = new Secrets([KEY]);
    for (let index = 0; index < 3000; index++) {
      many.learn(`${index}-an-idempotency-key`);
      many.learn('a-key-that-is-in-use');
    }
    expect(many.maskText(`${KEY} a-key-that-is-in-use`)).toMatch(/^[* ]+$/);
  });
});

describe('masking a stream', () => {
  const cuts = fc.array(fc.nat(), { maxLength: 20 });

  it('gives the same bytes wherever the chunks end', () => {
    const stream = (key: string, field: string) =>
      `data: {"error":"${key}"}\r\n\r\ndata: {"tools":[{"headers":{"a":"${field}"}}]}\n\n${key}`;
    const property = fc.property(cuts, (at) => {
      expect(stored(cutAt(stream(KEY, 'abc'), at))).toBe(stream(maskOf(KEY), '***'));
    });
    fc.assert(property, { numRuns: 500 });
  });

  it('hides a key that the model repeats a few characters an event', () => {
    const field = fc.constantFrom('text', 'partial_json', 'content', 'delta');
    const property = fc.property(field, cuts, cuts, (name, tokens, chunks) => {
      const events = cutAt(`Key: ${KEY}, sk-made.`, tokens).map((text) => ({ [name]: text }));
      const stream = events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join('');
      const lines = stored(cutAt(stream, chunks)).trim().split('\n\n');
      const text = lines.map((line) => JSON.parse(line.slice('data: '.length))[name]).join('');
      expect(text).toMatch(/^Key: [s*][k*][-*]\*{24}, sk-made\.$/);
    });
    fc.assert(property, { numRuns: 500 });
  });

  it('holds back no whole event without cause', () => {
    const masker = new ResponseMasker(secrets);
    masker.add(Buffer.from('data: {"text":"tasks"}\n\ndata: {"te'));
    expect(masker.take().toString()).toBe('data: {"text":"tasks"}\n\n');
  });

  it('hides a key across the parts of one very long line', () => {
    const filler = 'x'.repeat(2 * MIB);
    const text = stored([filler + KEY.slice(0, 10), KEY.slice(10)]);
    expect(text.slice(filler.length)).toBe(maskOf(KEY));
  });
});
