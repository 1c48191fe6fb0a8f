import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { outputOf, writeFile, type Environment, type Invocation, type Sandbox } from './sandbox';

export const OPENAI_KEY = 'sk-proj-made-up-for-tests-0123456789';
export const CHATGPT_ACCOUNT = 'account-made-up';

/** Turns off every call but those to the base URL. */
export const CODEX_QUIET_ARGS = [
  'analytics.enabled=false',
  'check_for_update_on_startup=false',
  'feedback.enabled=false',
  'features.plugins=false',
  'features.apps=false',
].flatMap((setting) => ['-c', setting]);

export interface CodexOptions {
  prompt: string;
  /** With its `/v1`. Leave it out only where something else points the client at loopback. */
  baseUrl?: string;
  /** Signs in with ChatGPT instead of an API key. Account calls go to this loopback URL. */
  chatGptUrl?: string;
  /** They go before `exec`. */
  args?: string[];
  env?: Environment;
}

function unsignedToken(claims: object): string {
  const parts = [{ alg: 'none', typ: 'JWT' }, claims, 'made up'];
  return parts.map((part) => Buffer.from(JSON.stringify(part)).toString('base64url')).join('.');
}

/** Fresh and far from expiry, so that Codex never tries to renew it. */
function signInWithChatGpt(home: string): void {
  const token = unsignedToken({
    email: 'user@example.com',
    exp: Date.UTC(2100, 0) / 1000,
    'https://api.openai.com/auth': {
      chatgpt_plan_type: 'plus',
      chatgpt_account_id: CHATGPT_ACCOUNT,
    },
  });
  writeFile(join(home, '.codex', 'auth.json'), {
    auth_mode: 'chatgpt',
    tokens: {
      id_token: token,
      access_token: token,
      refresh_token: 'made-up',
      account_id: CHATGPT_ACCOUNT,
    },
    last_refresh: new Date().toISOString(),
  });
}

/** Prepares the home, and gives the command. It uses a WebSocket unless the server refuses one. */
export function codex(home: string, options: CodexOptions): Invocation {
  const { prompt, baseUrl, chatGptUrl, args = [], env } = options;
  mkdirSync(join(home, '.codex'), { recursive: true });
  if (chatGptUrl) signInWithChatGpt(home);
  return {
    command: 'codex',
    args: [
      ...CODEX_QUIET_ARGS,
      ...(baseUrl ? ['-c', `openai_base_url="${baseUrl}"`] : []),
      ...(chatGptUrl ? ['-c', `chatgpt_base_url="${chatGptUrl}"`] : []),
      ...args,
      ...['exec', '--skip-git-repo-check', '--json', prompt],
    ],
    env: { ...(!chatGptUrl && { CODEX_API_KEY: OPENAI_KEY }), ...env },
  };
}

/** The root thread's id, and its tokens without those of its subagents. */
export async function runCodex(sandbox: Sandbox, options: CodexOptions) {
  const stdout = outputOf(await sandbox.run(codex(sandbox.home, options)));
  const events = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const threadId: string = events.find((event) => event.type === 'thread.started').thread_id;
  const usage: Record<string, number> = events.findLast((event) => event.usage).usage;
  return { threadId, usage };
}
