import { createRequire } from 'node:module';
import { Command } from 'commander';
import { withEngine } from '../engine';
import type * as Mcp from '../mcp-server';
import { withHistoryOptions, type HistoryFlags } from '../options';

async function mcp(flags: HistoryFlags): Promise<void> {
  // The SDK has a bundle of its own, since this one is also the engine's.
  const { serveMcp } = createRequire(__filename)('./mcp.js') as typeof Mcp;
  await serveMcp((use) => withEngine(flags, ({ api }) => use(api)));
}

export function mcpCommand(): Command {
  return withHistoryOptions(new Command('mcp'))
    .summary('serve the history to an agent, read-only, over MCP')
    .description(
      'Run a Model Context Protocol server on standard input and output. Its tools list and ' +
        "search sessions, and read a session's outline, its calls, its findings and the spend, and " +
        'tell which prompt wrote a line. ' +
        'Add it with: claude mcp add tracepane -- tracepane mcp',
    )
    .action(mcp);
}
