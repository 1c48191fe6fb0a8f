import { join } from 'node:path';
import { writeFile, type Sandbox } from './sandbox';

/** An MCP server with instructions and ten tools, in as little of the protocol as a client needs. */
const SERVER = `
const name = process.argv[2];
const tools = Array.from({ length: 10 }, (_, n) => ({
  name: 'look_up_' + n,
  description: ('Looks something up in the ' + name + '. ').repeat(20),
  inputSchema: { type: 'object' },
}));
require('node:readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  const result = {
    initialize: {
      protocolVersion: params?.protocolVersion,
      capabilities: { tools: {} },
      serverInfo: { name, version: '1' },
      instructions: 'Ask the ' + name + ' first.\\n\\n## Manners\\n' + 'Be brief with it. '.repeat(80),
    },
    'tools/list': { tools },
    'tools/call': { content: [{ type: 'text', text: 'Frost is due. '.repeat(100) }] },
  }[method];
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result: result ?? {} }));
});`;

/** A section of an instruction file, of about this many tokens. */
export function section(heading: string, tokens: number): string {
  return `## ${heading}\n\n${'Oil the shears. '.repeat(tokens / 4)}\n\n`;
}

export function mcpServer({ home }: Sandbox, name: string) {
  const script = join(home, 'mcp-server.cjs');
  writeFile(script, SERVER);
  return { command: process.execPath, args: [script, name] };
}

export function skillFile(name: string): string {
  const description = `How to do the ${name}. `.repeat(20);
  return `---\nname: ${name}\ndescription: ${description}\n---\n${'Cut above a bud. '.repeat(200)}`;
}

/** Gives a project one of each thing that Claude Code loads. */
export function furnishForClaudeCode(sandbox: Sandbox): void {
  const write = (path: string, content: string | object) =>
    writeFile(join(sandbox.workspace, path), content);
  const hook = (text: string) => [{ hooks: [{ type: 'command', command: `echo '${text}'` }] }];
  const afterTool = { hookEventName: 'PostToolUse', additionalContext: 'Wipe the blade.' };
  write('CLAUDE.md', section('Testing', 6000) + section('Style', 400));
  write('.claude/skills/pruning/SKILL.md', skillFile('pruning'));
  write('.claude/skills/weeding/SKILL.md', skillFile('weeding'));
  write('.claude/agents/gardener.md', '---\nname: gardener\ndescription: Digs.\n---\nDig deep.');
  write('.mcp.json', {
    mcpServers: { almanac: mcpServer(sandbox, 'almanac'), seeds: mcpServer(sandbox, 'seeds') },
  });
  write('.claude/settings.json', {
    enableAllProjectMcpServers: true,
    permissions: { allow: ['mcp__almanac', 'Skill'] },
    hooks: {
      SessionStart: hook('The ground is wet. '.repeat(50)),
      UserPromptSubmit: hook('Mind the frogs.'),
      PostToolUse: hook(JSON.stringify({ hookSpecificOutput: afterTool })),
    },
  });
}
