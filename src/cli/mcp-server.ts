import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import type { Api } from '../api/client';
import { TOOL_INSTRUCTIONS, TOOLS } from '../assistant/tools';
import { VERSION } from '../model/version';

/** `withApi` reaches the engine anew for each call, since it may have restarted meanwhile. */
export async function serveMcp(
  withApi: (use: (api: Api) => Promise<string>) => Promise<string>,
): Promise<void> {
  const server = new McpServer(
    { name: 'tracepane', version: VERSION },
    { instructions: TOOL_INSTRUCTIONS },
  );
  const annotations = { readOnlyHint: true, openWorldHint: false };
  for (const { name, description, input, run } of TOOLS) {
    server.registerTool(name, { description, inputSchema: input, annotations }, async (given) => {
      return { content: [{ type: 'text', text: await withApi((api) => run(api, given)) }] };
    });
  }
  await server.connect(new StdioServerTransport());
}
