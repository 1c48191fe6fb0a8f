import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import type { CallDetail } from '../../src/model/api';
import { textOf } from '../../src/model/message';
import { hasFailed } from '../../src/model/trace';
import { startTestEngine, type TestEngine } from '../support/engine';
import { detailsOf } from '../support/wire-calls';

/** An exchange written after a public bug report, kept beside the file that `TRACEPANE_CORPUS` names. */
interface Case {
  name: string;
  kind: string;
  host: string;
  path: string;
  requestBody: string;
  status: number;
  responseBody: string;
  expected: Record<string, unknown>;
  /** A second acceptable value for some keys of `expected`. */
  alsoRight?: Record<string, unknown>;
}

const cases = readFileSync(join(dirname(process.env.TRACEPANE_CORPUS!), 'cases.jsonl'), 'utf8')
  .trim()
  .split('\n')
  .map((line, index) => ({ ...(JSON.parse(line) as Case), index }));

let engine: TestEngine;
let details: CallDetail[];

beforeAll(async () => {
  engine = await startTestEngine();
  const exchanges = cases.map(({ host, path, requestBody, status, responseBody }) => {
    const url = (host.includes('://') ? host : `https://${host}`) + path;
    return { url, request: requestBody, status, response: responseBody };
  });
  details = await detailsOf(engine, exchanges);
});
afterAll(() => engine.stop());

test.each(cases)('$kind: $name', ({ index, expected, alsoRight = {} }) => {
  const { call, reply } = details[index]!;
  const text = textOf(reply?.blocks ?? []);
  const found: Record<string, unknown> = { ...call, failed: hasFailed(call.outcome), text };
  for (const [key, value] of Object.entries(expected)) {
    const right = key in alsoRight ? [value, alsoRight[key]] : [value];
    const near = right.map((one) => (typeof one === 'number' ? expect.closeTo(one, 7) : one));
    expect(found[key], key).toBeOneOf(near);
  }
});
