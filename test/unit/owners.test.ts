import { expect, test } from 'vitest';
import { codex } from '../../src/clients/codex';
import { ownersOf } from '../../src/facts/owners';

test('a script uses each MCP server that it calls, so none of them looks unused', () => {
  const input = ['mcp__docs__find', 'mcp__tracker__list', 'mcp__docs__read']
    .map((tool) => `await tools.${tool}({});`)
    .join('\n');
  expect(ownersOf({ type: 'tool-use', id: 'a', name: 'exec', input }, codex, null)).toEqual([
    { kind: 'mcp-server', name: 'docs' },
    { kind: 'mcp-server', name: 'tracker' },
  ]);
});
