import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import type { Status } from '../../src/model/api';
import { agentCall, ANTHROPIC_LOGIN_TOKEN, byPrompt, claudeCode, codex } from '../support/agents';
import {
  createSandbox,
  geminiCli,
  openCode,
  outputOf,
  writeFile,
  type Environment,
} from '../support/agents';
import { isSignedWith } from '../support/aws-signature';
import { CLI, until } from '../support/engine';
import { policyPages } from '../support/internet';
import { TwinRuns, type Scenario } from '../support/launch/twin-runs';

const twins = new TwinRuns();
const prompt = 'Tidy the shed';
const DONE = { text: 'Done.' };
const FAR_FUTURE = 4_000_000_000_000;

/** Asserts that capture changed nothing and recorded every call, and gives the captured run. */
async function expectSame(scenario: Scenario) {
  const { direct, captured } = await twins.compare(scenario);
  expect(captured.seen).toEqual(direct.seen);
  expect(captured.generations.length).toBeGreaterThan(0);
  expect(captured.calls.map(({ outcome }) => outcome)).toEqual(
    captured.generations.map(() => 'ok'),
  );
  return captured;
}

function modelHostsOf({ visits }: Awaited<ReturnType<typeof expectSame>>): string[] {
  const calls = visits.filter(({ method, headers }) => method === 'POST' || headers.upgrade);
  return [...new Set(calls.map(({ host }) => host))].sort();
}

describe('Claude Code', () => {
  function signIn(home: string): Environment {
    writeFile(join(home, '.claude/.credentials.json'), {
      claudeAiOauth: {
        accessToken: ANTHROPIC_LOGIN_TOKEN,
        expiresAt: FAR_FUTURE,
        scopes: ['user:inference', 'user:profile'],
        subscriptionType: 'enterprise',
      },
    });
    return { ANTHROPIC_API_KEY: '' };
  }

  it.each([
    ['a key', () => ({})],
    ['a login', signIn],
  ])(
    "keeps its organisation's policy with %s, through a subagent and a compaction",
    async (_, how) => {
      const readSecret = { toolCalls: [{ name: 'Read', input: { file_path: 'secret.txt' } }] };
      const delegate = { toolCalls: [agentCall('Explore', 'Look', 'Look in the loft')] };
      const { generations, calls } = await expectSame({
        pages: policyPages(['Read(**/secret.txt)']),
        script: () => {
          const work = byPrompt({
            [prompt]: [readSecret, delegate, DONE],
            loft: [readSecret, DONE],
          });
          return (request) => {
            const summary = { text: '<summary>Half tidy.</summary>' };
            return request.lastUserText.includes('<summary>') ? summary : work(request);
          };
        },
        commands({ home, workspace }) {
          writeFile(join(workspace, 'secret.txt'), 'marmot');
          const env = how(home);
          const compact = claudeCode({ prompt: '/compact', args: ['--continue'], env });
          return [claudeCode({ prompt, env }), compact];
        },
      });

      const results = generations.flatMap(({ request }) => request.toolResults);
      expect(results.filter(({ isError }) => isError).length).toBeGreaterThanOrEqual(2);
      expect(JSON.stringify(generations.map(({ request }) => request.body))).not.toContain(
        'marmot',
      );
      expect(calls.map(({ kind }) => kind)).toContain('compaction');
      expect(new Set(calls.map(({ agentId }) => agentId)).size).toBe(2);
    },
  );

  it.each([
    ['api.anthropic.com', {}, 'sk-ant-for-anthropic'],
    ['llm.corp.test', { ANTHROPIC_BASE_URL: 'https://llm.corp.test/claude' }, 'for-the-gateway'],
  ])('gives %s the key that a helper picks for it', async (host, env, key) => {
    const captured = await expectSame({
      commands({ home }) {
        const helper = join(home, 'key.sh');
        const choices = `'') echo sk-ant-for-anthropic;; https://llm.corp.test/*) echo for-the-gateway;;`;
        writeFile(helper, `#!/bin/sh\ncase $ANTHROPIC_BASE_URL in ${choices} *) echo wrong;; esac`);
        chmodSync(helper, 0o755);
        writeFile(join(home, '.claude/settings.json'), { apiKeyHelper: helper, env });
        return claudeCode({ prompt, env: { ANTHROPIC_API_KEY: '' } });
      },
    });
    expect(modelHostsOf(captured)).toEqual([host]);
    expect(captured.generations[0]!.request.headers['x-api-key']).toBe(key);
  });

  it("takes the user's proxy and authority from its settings file", async () => {
    const { HTTPS_PROXY, NODE_EXTRA_CA_CERTS } = twins.internet.env;
    await expectSame({
      commands({ home }) {
        const env = { HTTPS_PROXY, NODE_EXTRA_CA_CERTS, NO_PROXY: 'corp.test' };
        writeFile(join(home, '.claude/settings.json'), { env });
        const elsewhere = { HTTPS_PROXY: 'http://127.0.0.1:9', NODE_EXTRA_CA_CERTS: '' };
        return claudeCode({ prompt, env: { ...elsewhere, SSL_CERT_FILE: '' } });
      },
    });
  });

  const aws = {
    ANTHROPIC_API_KEY: '',
    AWS_REGION: 'eu-west-1',
    AWS_ACCESS_KEY_ID: 'AKIAMADEUPFORTESTS00',
    AWS_SECRET_ACCESS_KEY: 'made-up-secret-for-tests',
    AWS_EC2_METADATA_DISABLED: 'true',
  };

  it('signs its requests to Bedrock as before, and they are priced', async () => {
    const captured = await expectSame({
      pages: { 'bedrock.eu-west-1.amazonaws.com/inference-profiles': {} },
      commands: () => {
        const args = ['--model', 'eu.anthropic.claude-sonnet-4-5-20250929-v1:0'];
        return claudeCode({ prompt, args, env: { ...aws, CLAUDE_CODE_USE_BEDROCK: '1' } });
      },
    });
    expect(modelHostsOf(captured)).toEqual(['bedrock-runtime.eu-west-1.amazonaws.com']);
    for (const exchange of twins.model.exchanges.filter(({ method }) => method === 'POST')) {
      expect(isSignedWith(aws.AWS_SECRET_ACCESS_KEY, exchange)).toBe(true);
    }
    expect(captured.calls.at(0)?.costUsd).toBeGreaterThan(0);
  });

  it('calls each Vertex model in its own region', async () => {
    const env = {
      CLAUDE_CODE_USE_VERTEX: '1',
      CLAUDE_CODE_SKIP_VERTEX_AUTH: '1',
      ANTHROPIC_VERTEX_PROJECT_ID: 'demo',
      CLOUD_ML_REGION: 'global',
      VERTEX_REGION_CLAUDE_HAIKU_4_5: 'europe-west1',
    };
    const captured = await expectSame({
      commands: () => {
        const models = ['claude-sonnet-4-6', 'claude-haiku-4-5@20251001'];
        return models.map((model) => claudeCode({ prompt, env, args: ['--model', model] }));
      },
    });
    expect(modelHostsOf(captured)).toEqual([
      'aiplatform.googleapis.com',
      'europe-west1-aiplatform.googleapis.com',
    ]);
  });

  it.each<[string, Environment]>([
    [
      'corp.services.ai.azure.com',
      {
        CLAUDE_CODE_USE_FOUNDRY: '1',
        ANTHROPIC_FOUNDRY_RESOURCE: 'corp',
        ANTHROPIC_FOUNDRY_API_KEY: 'made-up',
      },
    ],
    ['bedrock-mantle.eu-west-1.api.aws', { ...aws, CLAUDE_CODE_USE_MANTLE: '1' }],
    [
      'aws-external-anthropic.eu-west-1.api.aws',
      { ...aws, CLAUDE_CODE_USE_ANTHROPIC_AWS: '1', ANTHROPIC_AWS_WORKSPACE_ID: 'wrkspc_1' },
    ],
  ])('calls %s as before', async (host, env) => {
    const captured = await expectSame({ commands: () => claudeCode({ prompt, env }) });
    expect(modelHostsOf(captured)).toEqual([host]);
  });
});

describe('Claude Code in the tunnel', () => {
  /** Runs it under `tracepane run`, with a script of the user's in front of it. */
  async function runBehind(wrapper: string) {
    const sandbox = createSandbox();
    const script = join(sandbox.home, 'claude');
    writeFile(script, `#!/bin/sh\n${wrapper}\nexec ${sandbox.bin}/claude "$@"`);
    chmodSync(script, 0o755);
    twins.model.play(() => DONE);
    const { args, env } = claudeCode({ prompt });
    const own = { ...twins.internet.env, ...env, TRACEPANE_DATA_DIR: twins.engine.dataDir };
    return sandbox.run({
      command: process.execPath,
      args: [CLI, 'run', script, ...args],
      env: own,
    });
  }

  it('still works if it will not take our certificate, and the user is told', async () => {
    const result = await runBehind(`export NODE_EXTRA_CA_CERTS=${twins.internet.authorityFile}`);
    expect(outputOf(result)).toContain(DONE.text);
    expect(result.stderr).toMatch(/not captured.*did not accept Tracepane's certificate/);
  });

  it('stops at a budget', async () => {
    writeFile(twins.engine.configFile, 'rules: { budgets: { dayUsd: 0 } }');
    const rulesOn = async () => (await twins.engine.api<Status>('/api/status')).rules?.on;
    await until('the budget is on', rulesOn);
    const { stdout } = await runBehind('');
    writeFile(twins.engine.configFile, '');
    await until('the budget is off', async () => !(await rulesOn()));

    expect(stdout).toMatch(/Tracepane: .*budget/i);
    expect(twins.model.generations).toEqual([]);
  });
});

describe('Codex', () => {
  const collaborate = (name: string, input: object) => {
    return { toolCalls: [{ name, namespace: 'collaboration', input: { ...input } }] };
  };

  function withLogin(origin: string): Scenario {
    const account = {
      id: 'account-made-up',
      workspace_backend_origin: origin,
      account_routing_override: 'us',
    };
    return {
      pages: {
        'chatgpt.com/backend-api/wham/accounts/check': { accounts: [account] },
        'chatgpt.com/backend-api/wham/config/bundle': {},
      },
      commands: ({ home }) =>
        codex(home, { prompt, chatGptUrl: 'https://chatgpt.com/backend-api/' }),
    };
  }

  it('works as before with a key, through a subagent and a compaction', async () => {
    const spawn = collaborate('spawn_agent', {
      task_name: 'loft',
      message: 'Look',
      fork_turns: 'none',
    });
    const { calls } = await expectSame({
      script: () => {
        const steps = [spawn, { ...collaborate('wait_agent', {}), usage: { input: 900_000 } }];
        return ({ headers, body }) => {
          const isWork = body.generate !== false && !headers['x-openai-subagent'];
          return (isWork && steps.shift()) || DONE;
        };
      },
      commands: ({ home }) => codex(home, { prompt }),
    });
    expect(calls.map(({ kind }) => kind)).toContain('compaction');
    expect(new Set(calls.map(({ agentId }) => agentId)).size).toBe(2);
  });

  it("stays in its workspace's region with a login", async () => {
    const captured = await expectSame(withLogin('https://us.chatgpt.com'));
    expect(modelHostsOf(captured)).toEqual(['us.chatgpt.com']);
    expect(captured.generations[0]!.request.headers['x-openai-account-routing-override']).toBe(
      'us',
    );
  });

  it('runs uncaptured in a region whose host is unknown, and says so', async () => {
    const { direct, captured } = await twins.compare(withLogin('https://us.backend.test'));
    expect(captured.seen).toEqual(direct.seen);
    expect([modelHostsOf(captured), captured.calls]).toEqual([['us.backend.test'], []]);
    expect((await twins.lastLaunch()).uncaptured?.cause).toContain('us.backend.test');
  });
});

describe('OpenCode', () => {
  it('works as before with a key', async () => {
    const captured = await expectSame({ commands: () => openCode({ prompt }) });
    expect(modelHostsOf(captured)).toEqual(['api.anthropic.com']);
  });

  it('works as before with a ChatGPT login', async () => {
    const login = { type: 'oauth', access: 'made-up', refresh: 'made-up', expires: FAR_FUTURE };
    const captured = await expectSame({
      commands({ home }) {
        const auth = { openai: { ...login, accountId: 'account-made-up' } };
        writeFile(join(home, '.local/share/opencode/auth.json'), auth);
        const env = { OPENAI_API_KEY: '', OPENCODE_DISABLE_DEFAULT_PLUGINS: '0' };
        return openCode({ prompt, model: 'openai/gpt-5.5', env });
      },
    });
    expect(modelHostsOf(captured)).toEqual(['chatgpt.com']);
    expect(captured.calls[0]?.billing).toBe('subscription');
  });
});

describe('Gemini CLI', () => {
  it('works as before with a key and no saved way to sign in', async () => {
    const captured = await expectSame({
      commands: ({ home }) => geminiCli(home, { prompt, settings: { security: {} } }),
    });
    expect(modelHostsOf(captured)).toEqual(['generativelanguage.googleapis.com']);
  });

  it('works as before with a Google login', async () => {
    const host = 'cloudcode-pa.googleapis.com';
    const account = { currentTier: { id: 'standard-tier' }, cloudaicompanionProject: 'demo' };
    const { generations } = await expectSame({
      pages: {
        [`${host}/v1internal:loadCodeAssist`]: account,
        'www.googleapis.com/oauth2/v2/userinfo': { email: 'user@example.com' },
      },
      commands({ home }) {
        const login = { GOOGLE_GENAI_USE_GCA: 'true', GOOGLE_CLOUD_ACCESS_TOKEN: 'ya29.made-up' };
        const settings = { security: { auth: { selectedType: 'oauth-personal' } } };
        return geminiCli(home, { prompt, settings, env: { ...login, GEMINI_API_KEY: '' } });
      },
    });
    expect(generations[0]!.request.headers.host).toBe(host);
  });
});
