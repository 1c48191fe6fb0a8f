import { delimiter, join } from 'node:path';
import { afterAll, beforeAll } from 'vitest';
import { EngineClient } from '../../../src/attach';
import { writeShims } from '../../../src/launch';
import type { CallList } from '../../../src/model/api';
import { createSandbox, outputOf, type Invocation, type Sandbox } from '../agents';
import { DIST, startTestEngine, type TestEngine } from '../engine';
import { startInternet, type Internet, type Pages, type Visit } from '../internet';
import { startModelServer, type Generation, type ModelServer, type Script } from '../model-server';

/** These describe one connection, and so differ behind any proxy. */
const HOP_BY_HOP = ['connection', 'keep-alive', 'transfer-encoding'];
const CREDENTIALS = ['authorization', 'x-api-key', 'api-key', 'x-goog-api-key'];

export interface Scenario {
  /** Prepares a home and a workspace, and gives the commands to run there in turn. */
  commands(sandbox: Sandbox): Invocation | Invocation[];
  script?: () => Script;
  pages?: Pages;
}

/** A signature covers the time and the body, so only its key and its signed headers compare. */
function keysOf({ headers }: Visit): string[] {
  const values = CREDENTIALS.flatMap((name) => headers[name] ?? []);
  return values.map((value) => value.replace(/\/\d{8}\//, '/').replace(/Signature=\w+/, ''));
}

function describeVisit(visit: Visit): string {
  const { method, host, url, headers } = visit;
  const names = Object.keys(headers).filter((name) => !HOP_BY_HOP.includes(name));
  const place = `${method} ${host}${url.replace(/[\da-f-]{36}/g, 'ID')}`;
  return JSON.stringify([place, keysOf(visit), names.sort(), headers['anthropic-beta']]);
}

/** Every path of keys in a request, with the values that are settings and not prose or ids. */
function shapeOf({ request }: Generation): string {
  const kept = /^(model|type|role|name|ttl|scope|stream|store|effort|max_tokens|defer_loading)$/;
  return JSON.stringify(request.body, (key, value) => {
    if (key === 'safeguards' || key === 'client_metadata') return Object.keys(value).sort();
    return typeof value === 'object' || kept.test(key) ? value : typeof value;
  });
}

/** Runs a real client twice behind a company's proxy: by itself, and through its shim. */
export class TwinRuns {
  model!: ModelServer;
  internet!: Internet;
  engine!: TestEngine;

  constructor() {
    beforeAll(async () => {
      this.model = await startModelServer();
      this.internet = await startInternet(this.model);
      await this.startEngine();
    });
    afterAll(async () => {
      this.internet.close();
      await Promise.all([this.engine.stop(), this.model.close()]);
    });
  }

  async startEngine(): Promise<void> {
    this.engine = await startTestEngine({ upstreamVariables: false, env: this.internet.env });
  }

  /** What the hosts saw each time. The two are equal if the agent could not tell. */
  async compare(scenario: Scenario) {
    const direct = await this.direct(scenario);
    const captured = await this.captured(scenario);
    return { direct, captured };
  }

  direct(scenario: Scenario) {
    return this.run(scenario, createSandbox(), {});
  }

  async captured(scenario: Scenario) {
    const sandbox = createSandbox();
    const since = new Date().toISOString();
    const run = await this.run(scenario, sandbox, await this.withShims(sandbox));
    await this.engine.settled();
    const { calls } = await this.engine.api<CallList>('/api/calls?limit=1000');
    return { ...run, calls: calls.filter(({ startedAt }) => startedAt >= since) };
  }

  async withShims({ env }: Sandbox) {
    const scriptPath = join(DIST, 'shim.js');
    const target = { dataDir: this.engine.dataDir, nodePath: process.execPath, scriptPath };
    return { PATH: (await writeShims(target, env)) + delimiter + env.PATH };
  }

  async lastLaunch() {
    const client = new EngineClient(this.engine);
    return (await client.launches().finally(() => client.close()))[0]!;
  }

  private async run(scenario: Scenario, sandbox: Sandbox, extra: Record<string, string>) {
    const { model, internet } = this;
    model.play(scenario.script?.() ?? (() => ({ text: 'Hello.' })));
    internet.serve(scenario.pages ?? {});
    for (const { env, ...command } of [scenario.commands(sandbox)].flat()) {
      outputOf(await sandbox.run({ ...command, env: { ...internet.env, ...env, ...extra } }));
    }
    return {
      sandbox,
      visits: [...internet.visits],
      generations: [...model.generations],
      seen: {
        requests: [...new Set(internet.visits.map(describeVisit))].sort(),
        shapes: model.generations.map(shapeOf).sort(),
      },
    };
  }
}
