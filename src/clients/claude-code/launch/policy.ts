import { existsSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join, resolve } from 'node:path';
import type { LeftAlone } from '../../../launch/base-url';
import { firstSet, type Environment } from '../../../launch/environment';
import { homeOf, readJson, valueAt } from '../../../launch/files';
import { asString } from '../../../util/json';
import { settingsLayers, type SettingsLayer } from './settings';

/** A file of Claude Code's, what it shows, and what a base URL would do to that. */
type Sign = [file: string, harm: string];

const POLICY = "holds your organisation's policy, which Claude Code may drop behind a base URL";
const LOGIN = "shows an organisation's login, whose policy Claude Code drops behind a base URL";
const KEY_HELPER = "names a key helper, which may give another host's key behind a base URL";

const PERSONAL_PLAN = /^(claude_)?(free|pro|max)$/;

/**
 * Why a Claude Code that no shim starts must not find our base URL, or null if it may. A full path,
 * an alias and the Agent SDK all start one so.
 */
export function findPolicy(env: Environment, folders: readonly string[]): LeftAlone | null {
  const home = homeOf(env);
  const directory = resolve(firstSet(env.CLAUDE_CONFIG_DIR) ?? join(home, '.claude'));
  const layers = [home, ...folders].flatMap((cwd) => {
    return settingsLayers({ args: [], env, cwd }, []);
  });
  const [sign] = [
    ...layers.flatMap(signsInSettings),
    ...macosProfiles().map((file): Sign => [file, POLICY]),
    ...signsOfLogin(directory, layers),
  ];
  if (!sign) return null;
  const [file, harm] = sign;
  const explanation =
    `${file} ${harm}. So Tracepane leaves ANTHROPIC_BASE_URL alone. To capture a program of your ` +
    'own, set that variable yourself and start the program with "tracepane run".';
  return { variable: 'ANTHROPIC_BASE_URL', file, explanation };
}

function signsInSettings({ scope, source, settings }: SettingsLayer): Sign[] {
  if (firstSet(asString(settings.apiKeyHelper))) return [[source, KEY_HELPER]];
  // Claude Code caches an empty object for an organisation that has no policy.
  if (scope === 'managed' && Object.keys(settings).length > 0) return [[source, POLICY]];
  return settings.forceLoginOrgUUID ? [[source, LOGIN]] : [];
}

function macosProfiles(): string[] {
  if (process.platform !== 'darwin') return [];
  return ['', userInfo().username]
    .map((user) => join('/Library/Managed Preferences', user, 'com.anthropic.claudecode.plist'))
    .filter((file) => existsSync(file));
}

/** Any login counts that is not known to be personal, since a policy can arrive at any time. */
function signsOfLogin(directory: string, layers: readonly SettingsLayer[]): Sign[] {
  const credentials = join(directory, '.credentials.json');
  const global = layers.find(({ scope }) => scope === 'global');
  const logins = [
    { file: credentials, account: readJson(credentials).claudeAiOauth, key: 'subscriptionType' },
    { file: global?.source ?? '', account: global?.settings.oauthAccount, key: 'organizationType' },
  ]
    .filter(({ account }) => account)
    .map(({ file, account, key }) => ({ file, plan: asString(valueAt(account, key)) }));
  const known = logins.filter(({ plan }) => plan !== undefined);
  return (known.length > 0 ? known : logins)
    .filter(({ plan = '' }) => !PERSONAL_PLAN.test(plan))
    .map(({ file }) => [file, LOGIN]);
}
