import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { madeOnce } from '../once';

const run = promisify(execFile);

const VERSION = '4.114.0';
const PREFIX = join(homedir(), '.cache', 'tracepane-test', `code-server-${VERSION}`);
// conda's own launcher splits arguments at spaces, so the entry point is run directly.
const NODE = join(PREFIX, 'bin', 'node');
const ENTRY = join(PREFIX, 'share', 'code-server', 'out', 'node', 'entry.js');
/** The folder of the scripts that VS Code loads into a terminal's shell. */
export const SHELL_INTEGRATION = join(
  PREFIX,
  'share/code-server/lib/vscode/out/vs/workbench/contrib/terminal/common/scripts',
);

/** The built-in extensions that tests need. The rest add a fifth to each window's start. */
const BUILT_IN = [
  'theme-defaults',
  'theme-seti',
  'json',
  'javascript',
  'typescript-basics',
  'markdown-basics',
  'log',
  'github-authentication',
  'ms-vscode.js-debug',
];

const SERVER_FLAGS = [
  '--auth=none',
  '--bind-addr=127.0.0.1:0',
  '--disable-telemetry',
  '--disable-update-check',
  '--disable-getting-started-override',
  '--disable-proxy',
];

export interface Installation {
  userDataDir: string;
  extensionsDir: string;
  env: NodeJS.ProcessEnv;
}

export interface CodeServer {
  url: string;
  stop(): Promise<void>;
}

/** Fetches conda-forge's build of code-server, unless an earlier run has. */
export async function provideCodeServer(): Promise<void> {
  if (existsSync(ENTRY)) return;
  const packages = ['--override-channels', '-c', 'conda-forge', `code-server=${VERSION}`];
  try {
    await run('micromamba', ['create', '-y', '-p', PREFIX, ...packages]);
  } catch (cause) {
    throw new Error(`micromamba is needed to install code-server ${VERSION}: ${cause}`, { cause });
  }
}

function commandLine({ userDataDir, extensionsDir }: Installation, flags: string[]): string[] {
  return [ENTRY, '--user-data-dir', userDataDir, '--extensions-dir', extensionsDir, ...flags];
}

export async function installExtension(installation: Installation, vsix: string): Promise<void> {
  const args = commandLine(installation, ['--install-extension', vsix]);
  await run(NODE, args, { env: installation.env });
}

async function copyBuiltIn(directory: string): Promise<void> {
  const all = join(PREFIX, 'share/code-server/lib/vscode/extensions');
  for (const name of BUILT_IN) cpSync(join(all, name), join(directory, name), { recursive: true });
}

export async function startCodeServer(
  installation: Installation,
  asksForTrust = false,
): Promise<CodeServer> {
  const flags = [...SERVER_FLAGS, ...(asksForTrust ? [] : ['--disable-workspace-trust'])];
  const env = { ...installation.env };
  // Benchmarks and pictures get the editor as it is.
  if (process.env.VITEST) {
    flags.push('--builtin-extensions-dir', await madeOnce('built-in', copyBuiltIn));
    env.NODE_COMPILE_CACHE = `${PREFIX}-compiled`;
  }
  const server = spawn(NODE, commandLine(installation, flags), {
    env,
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const exited = once(server, 'exit');
  const url = await new Promise<string>((resolve, reject) => {
    let output = '';
    const read = (chunk: Buffer) => {
      output += chunk.toString();
      const address = /listening on (http:\S+)\s/.exec(output)?.[1];
      if (address) resolve(address);
    };
    server.stdout.on('data', read);
    server.stderr.on('data', read);
    exited.then(() => reject(new Error(`code-server ended early:\n${output}`)), reject);
  });
  return {
    url,
    async stop() {
      // The negative id names its process group: the extension hosts and the terminal host.
      process.kill(-server.pid!, 'SIGKILL');
      await exited;
    },
  };
}
