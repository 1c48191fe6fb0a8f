import { join } from 'node:path';
import { agentCall, bashCall, byPrompt, writeFile } from './agents';
import { mcpServer } from './fixes';
import type { Generation, Script } from './model-server';
import { prose } from './profile';

export const TASK = 'Find the pruning rules';
export const SHORT_INSTRUCTIONS = '# Garden\n\nOil the shears.\n';
const FILES = ['roses', 'apples', 'vines', 'hedges'];

/** Dollars for a million tokens, from Claude Code's own table. */
const RATES: Record<string, Record<'input' | 'cacheRead' | 'cacheWrite' | 'output', number>> = {
  'claude-opus-5-6': { input: 4, cacheRead: 0.2, cacheWrite: 5, output: 20 },
  'claude-haiku-5-5': { input: 0.1, cacheRead: 0.01, cacheWrite: 0.125, output: 0.5 },
};

/** A long CLAUDE.md, a server that is never used, and a task that sends Explore off on Opus. */
export function wastefulProject(workspace: string): Script {
  const history = `## History\n\n${prose('Long ago.', 6000)}\n`;
  writeFile(join(workspace, 'CLAUDE.md'), `${SHORT_INSTRUCTIONS}\n${history}`);
  writeFile(join(workspace, '.mcp.json'), { mcpServers: { tickets: mcpServer('tickets', 60) } });
  const reads = FILES.map((name) => {
    const path = join(workspace, `${name}.txt`);
    writeFile(path, `${prose(name, 20)}\n`.repeat(100));
    return { toolCalls: [{ name: 'Read', input: { file_path: path } }] };
  });
  return byPrompt({
    [TASK]: [
      { toolCalls: [agentCall('Explore', 'Look', 'Read every list')] },
      ...FILES.map((name) => ({ toolCalls: [bashCall(`wc -l ${name}.txt`)] })),
      { text: 'They are in four lists.' },
    ],
    'Read every list': [...reads, { text: 'Each list has its own rules.' }],
  });
}

/** What the model server's own counts come to, worked out apart from Tracepane. */
export function billOf(generations: Generation[]): number {
  const costs = generations.flatMap(({ request, answer: { usage } }) => {
    const rates = RATES[request.model]!;
    return (['input', 'cacheRead', 'cacheWrite', 'output'] as const).map(
      (it) => usage[it] * rates[it],
    );
  });
  return costs.reduce((sum, cost) => sum + cost, 0) / 1e6;
}
