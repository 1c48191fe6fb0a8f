import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import * as z from 'zod/mini';
import type { Api } from '../api/client';
import { tool, TOOL_INSTRUCTIONS, TOOLS } from '../assistant/tools';
import { VERSION } from '../model/version';
import { blameFile, blameLines } from './blame-file';

const line = (description: string) =>
  z.optional(z.int().check(z.positive(), z.describe(description)));

/** It reads a file, which the panel's assistant cannot. */
const blame = tool({
  name: 'blame',
  description:
    'Why code is as it is: for the lines of a file that an agent wrote, the prompt, the reasoning ' +
    'before the edit and the cost of the turn.',
  input: {
    path: z.string().check(z.describe('The file, absolute or from the working directory')),
    line: line('The first line to ask about, from 1. Default: the whole file'),
    endLine: line('The last line. Default: the same line'),
  },
  async read(api, { path, line: from, endLine: to = from }) {
    return { text: blameLines(await blameFile(api, path, { from, to })).join('\n') };
  },
});

/** `withApi` reaches the engine anew for each call, since it may have restarted meanwhile. */
export async function serveMcp(
  withApi: (use: (api: Api) => Promise<string>) => Promise<string>,
): Promise<void> {
  const server = new McpServer(
    { name: 'tracepane', version: VERSION },
    { instructions: TOOL_INSTRUCTIONS },
  );
  const annotations = { readOnlyHint: true, openWorldHint: false };
  for (const { name, description, input, run } of [...TOOLS, blame]) {
    server.registerTool(name, { description, inputSchema: input, annotations }, async (given) => {
      return { content: [{ type: 'text', text: await withApi((api) => run(api, given)) }] };
    });
  }
  await server.connect(new StdioServerTransport());
}
