import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { codex, OPENAI_KEY, outputOf, type CodexOptions } from '../support/agents';
import { Site, viaGateway, viaProvider } from '../support/launch/site';

const site = new Site();

function command(options: Partial<CodexOptions> = {}) {
  return codex(site.sandbox.home, { prompt: 'Say hello', ...options });
}

async function ask(options?: Partial<CodexOptions>): Promise<string> {
  return outputOf(await site.type(command(options)));
}

function baseUrlSetting(name: string): string {
  return `openai_base_url = "${site.gateway.url}/${name}"\n`;
}

describe('Codex through its shim', () => {
  it('is captured with an API key', async () => {
    await ask();
    expect(await site.outcome()).toEqual(viaProvider('/v1/responses'));
  });

  it('follows openai_base_url under CODEX_HOME', async () => {
    site.write('~/.codex/config.toml', baseUrlSetting('unused'));
    site.write('~/office/config.toml', baseUrlSetting('office'));
    await ask({ env: { CODEX_HOME: join(site.sandbox.home, 'office') } });
    expect(await site.outcome()).toEqual(viaGateway('/office/responses'));
  });

  it('follows a profile', async () => {
    site.write('~/.codex/config.toml', baseUrlSetting('unused'));
    site.write('~/.codex/team.config.toml', baseUrlSetting('team'));
    await ask({ args: ['--profile', 'team'] });
    expect(await site.outcome()).toEqual(viaGateway('/team/responses'));
  });

  it('follows a -c flag, also after the subcommand', async () => {
    site.write('~/.codex/config.toml', baseUrlSetting('unused'));
    const invocation = command();
    invocation.args.push('-c', `openai_base_url=${site.gateway.url}/flag`);
    outputOf(await site.type(invocation));
    expect(await site.outcome()).toEqual(viaGateway('/flag/responses'));
  });

  it('follows a custom provider, whose id stays on the thread', async () => {
    const config = `model_provider = "corp"
      [model_providers.corp]
      name = "Corp"
      base_url = "${site.gateway.url}/corp/v1"
      env_key = "CORP_KEY"
      query_params = { team = "a" }`;
    site.write('~/.codex/config.toml', config);
    const invocation = command({ env: { CORP_KEY: OPENAI_KEY } });
    invocation.args = invocation.args.filter((arg) => arg !== '--json');
    const { stderr } = await site.type(invocation);

    expect(await site.outcome()).toEqual(viaGateway('/corp/v1/responses'));
    expect(site.gateway.generations[0]!.request.url).toContain('?team=a');
    expect(stderr).toContain('provider: corp');
  });

  it('leaves its other commands working', async () => {
    const { stderr } = await site.type({ command: 'codex', args: ['login', 'status'], env: {} });
    expect(stderr).toContain('Not logged in');
  });
});
