import { expect, test } from 'vitest';
import { parsePrompt } from '../../src/dialects';
import { lineageOf } from '../../src/facts/lineage';
import type { Message } from '../../src/model/message';

function keysOf(...messages: Message[]): string[] {
  return lineageOf({ ...parsePrompt('anthropic', {}, '/v1/messages'), messages }).prefixes;
}

test('a history keeps the keys that figures-only journals store, wherever its messages stood before', () => {
  const [x, y] = ['x', 'y'].map((hash): Message => ({ role: 'user', blocks: [], hash }));
  const keys = ['7156204035331814', '7905537880976129', '8329924363759880'];
  expect(keysOf(x, y, x)).toEqual(keys);
  expect(keysOf(y, x)).toEqual(['5003407465428237', '3047347411202542']);
  expect(keysOf(x, y, x)).toEqual(keys);
});
