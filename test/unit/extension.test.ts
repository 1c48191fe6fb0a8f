import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import manifest from '../../package.json';
import { configSchema } from '../../src/config/schema';
import { agentStartedBy } from '../../src/extension/capture/agent-command';
import { sdkDependencyIn } from '../../src/extension/capture/sdk-dependency';
import { coalesce } from '../../src/extension/common/coalesce';
import { withoutIcons, withoutLinks } from '../../src/extension/common/inert';
import { AGENT_COMMANDS } from '../../src/launch';

describe('the manifest', () => {
  const directory = join(import.meta.dirname, '../../src/extension');
  const source = readdirSync(directory, { recursive: true, encoding: 'utf8' })
    .filter((path) => path.endsWith('.ts'))
    .map((path) => readFileSync(join(directory, path), 'utf8'))
    .join('\n');
  const declared = manifest.contributes.commands.map(({ command }) => command);
  const matches = (text: string, pattern: RegExp) =>
    [...text.matchAll(pattern)].map(([, id]) => id);
  const { restrictedConfigurations } = manifest.capabilities.untrustedWorkspaces;
  const editorSettings = [
    ...restrictedConfigurations,
    'tracepane.notifyWhenNeeded',
    'tracepane.hover',
  ];
  const engineSettings = Object.entries(manifest.contributes.configuration.properties).filter(
    ([key]) => !editorSettings.includes(key),
  );

  it('declares exactly the commands that are registered', () => {
    expect(matches(source, /\bcommand\(\s*'(tracepane\.\w+)'/g).sort()).toEqual(
      declared.toSorted(),
    );
  });

  it('declares every command that a menu, link or button runs', () => {
    const used = [
      ...matches(JSON.stringify(manifest), /command(?:":"|:)(tracepane\.\w+)/g),
      ...matches(source, /(?:execute\(|command: )'(tracepane\.\w+)'/g),
    ];
    expect(declared).toEqual(expect.arrayContaining(used));
  });

  it.each(engineSettings)("keeps %s from workspaces, with the engine's default", (key, setting) => {
    expect(setting.scope).toBe('machine');
    // The editor shows an empty field for a text that is not set.
    const shown = setting.default === '' ? undefined : setting.default;
    const path = key.split('.').slice(1);
    const layer = path.reduceRight<unknown>((value, name) => ({ [name]: value }), shown);
    expect(configSchema.parse(layer)).toEqual(configSchema.parse({}));
  });
});

describe('the agent that a command line starts', () => {
  it.each([
    ['claude', 'claude'],
    ['cd api && FOO="a b" codex exec "fix it"', 'codex'],
    ['cat log|gemini -p why', 'gemini'],
    ['time ~/.opencode/bin/opencode', 'opencode'],
    [String.raw`& "C:\Program Files\claude.exe" -c`, 'claude'],
    ['npx -y @anthropic-ai/claude-code@latest', 'claude'],
    ['aider -h', 'aider'],
    ['npx @openai/codex login', undefined],
    ['claude --version', undefined],
    ['codex login', undefined],
    ['git commit -m "tests; claude wrote them"', undefined],
    ['cat claude.md', undefined],
    ['AGENT=claude', undefined],
    ['', undefined],
  ])('%s', (line, agent) => {
    expect(agentStartedBy(line, [...AGENT_COMMANDS, 'aider'])).toBe(agent);
  });
});

describe('the SDK that a project depends on', () => {
  it.each([
    ['package.json', '{"devDependencies":{"@openai/agents":"1"}}', '@openai/agents'],
    ['package.json', '{"name":"openai","keywords":["openai"]}', undefined],
    ['package.json', '{', undefined],
    ['requirements.txt', 'flask\r\nOpenAI>=1.0\r\n', 'openai'],
    ['requirements.txt', '# openai\nopenai-whisper==1\n', undefined],
    ['pyproject.toml', 'dependencies = ["rich", "crewai[tools]~=1.0"]', 'crewai'],
    ['pyproject.toml', 'keywords = ["openai"]\ndescription = "openai clone"', undefined],
    ['go.mod', 'require github.com/openai/openai-go/v2 v2.1.0', 'openai-go'],
    ['package.json', '{"dependencies":{"@anthropic-ai/sdk":"1"}}', '@anthropic-ai/sdk'],
    ['package.json', '{"devDependencies":{"@anthropic-ai/claude-code":"2"}}', undefined],
    ['requirements-dev.txt', 'anthropic[bedrock]>=0.40', 'anthropic'],
    ['go.mod', '\tgithub.com/anthropics/anthropic-sdk-go v1.9.0', 'anthropic-sdk-go'],
    ['pom.xml', '<artifactId>anthropic-java</artifactId>', 'anthropic-java'],
    ['build.gradle.kts', 'implementation("com.openai:openai-java:4.0.0")', 'openai-java'],
    ['Gemfile', 'gem "openai", "~> 0.9"', 'openai'],
    ['Cargo.toml', '[dependencies]\nasync-openai = "0.28"', 'async-openai'],
  ])('%s: %j', (file, text, library) => expect(sdkDependencyIn(file, text)).toBe(library));
});

describe('captured text in the workbench', () => {
  it('makes no link in a notification', () => {
    expect(withoutLinks('[Fix](command:workbench.action.quit)')).toBe(
      '[Fix] (command:workbench.action.quit)',
    );
  });

  it('makes no icon in a list', () => {
    expect(withoutIcons('echo $(date) $(ls -l)')).toBe(String.raw`echo \$(date) $(ls -l)`);
  });
});

it('runs a coalesced task once more for all the triggers during a run, even a failed one', async () => {
  const log = { info: vi.fn(), warn: vi.fn(), error: vi.fn() };
  const task = vi
    .fn<() => Promise<void>>()
    .mockRejectedValueOnce(new Error('No engine.'))
    .mockResolvedValue();
  const trigger = coalesce(task, log);

  for (let count = 0; count < 5; count++) trigger();
  expect(task).toHaveBeenCalledTimes(1);
  await vi.waitFor(() => expect(task).toHaveBeenCalledTimes(2));
  expect(log.warn).toHaveBeenCalledWith('No engine.');
});
