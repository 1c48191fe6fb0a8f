// An MCP server on stdio. Its arguments are a word for its instructions, and how many tools it has.
const { createInterface } = require('node:readline');

const [word, toolCount = '1'] = process.argv.slice(2);
const tools = Array.from({ length: Number(toolCount) }, (_, index) => ({
  name: index === 0 ? 'dump' : `list_the_open_tickets_of_queue_${index}`,
  description: 'Prints many lines.',
  inputSchema: { type: 'object' },
}));

const RESULTS = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: word, version: '1' },
    instructions: `Instructions of ${word}. ${'Name the queue first. '.repeat(tools.length)}`,
  }),
  'tools/list': () => ({ tools }),
  'tools/call': () => ({ content: [{ type: 'text', text: 'one ticket\n'.repeat(4000) }] }),
};

createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) return;
  const result = RESULTS[method]?.(params);
  const answer = result ? { result } : { error: { code: -32601, message: 'No such method.' } };
  console.log(JSON.stringify({ jsonrpc: '2.0', id, ...answer }));
});
