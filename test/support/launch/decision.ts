import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { launcherFor } from '../../../src/launch';
import { decide } from '../../../src/launch/decide';
import { writeFile } from '../agents';
import { temporaryDirectory } from '../environment';

export const RELAY = 'http://127.0.0.1:7411/c/key.origin';

export const PROXY = 'http://origin:key@127.0.0.1:7411';
export const AUTHORITY = pem('ours');

export function pem(body: string): string {
  return `-----BEGIN CERTIFICATE-----\n${body}\n-----END CERTIFICATE-----`;
}

export interface Situation {
  args?: string[];
  env?: Record<string, string>;
  /** By path: `~/` is the home, and anything else is in the project, which is a repository. */
  files?: Record<string, string | Buffer | object>;
  /** Below the project. */
  cwd?: string;
  /** The file that the command stands for, below the project. */
  executable?: string;
}

/** What a launch would do, worked out from real files without running anything. */
export function decisionFor(command: string, situation: Situation = {}) {
  const { args = [], env, files, cwd = '.' } = situation;
  const home = temporaryDirectory();
  const project = join(home, 'project');
  const directory = join(project, cwd);
  mkdirSync(join(project, '.git'), { recursive: true });
  mkdirSync(directory, { recursive: true });
  for (const [name, content] of Object.entries(files ?? {})) {
    const path = name.startsWith('~/') ? join(home, name.slice(2)) : join(project, name);
    writeFile(path, '');
    writeFileSync(path, Buffer.isBuffer(content) ? content : textOf(content, project));
  }

  const ownEnv = { HOME: home, USERPROFILE: home, ...JSON.parse(textOf(env ?? {}, project)) };
  const executable = situation.executable && join(project, situation.executable);
  const invocation = { args, env: ownEnv, cwd: directory, executable };
  const { capture, uncaptured } = decide(launcherFor(command), invocation);
  const dataDir = join(home, 'data');
  const authorityFile = join(dataDir, 'authority.pem');
  writeFile(authorityFile, AUTHORITY);
  const redirection = capture?.redirect({
    baseUrl: RELAY,
    proxyUrl: PROXY,
    authorityFile,
    dataDir,
  });
  return {
    cause: uncaptured?.cause,
    baseUrls: capture?.endpoints.map(({ baseUrl }) => baseUrl),
    servers: capture?.tunnel?.servers,
    network: capture?.network,
    gaps: capture?.gaps,
    args: redirection?.args,
    env: redirection?.env,
    ownEnv,
  };
}

/** `$PROJECT` stands for the project's path. */
function textOf(content: string | object, project: string): string {
  const text = typeof content === 'string' ? content : JSON.stringify(content);
  return text.replaceAll('$PROJECT', project);
}
