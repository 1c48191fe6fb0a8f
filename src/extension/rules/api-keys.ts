import * as vscode from 'vscode';
import { SECRET_STORAGE } from '../../model/rules';
import { asObject, asString, tryParseJson } from '../../util/json';
import { coalesce } from '../common/coalesce';
import { command } from '../common/commands';
import { withoutIcons } from '../common/inert';
import { notify } from '../common/notify';
import { settings, userSetting } from '../common/settings';
import type { LinkState } from '../engine/link';
import type { Feature, Services } from '../services';

const SECRET = 'apiKeys';
const SETTING = 'rules.upstreams';
/** A ChatGPT login's server takes no key. */
const KEYED_UPSTREAMS = ['anthropic', 'openai', 'gemini'] as const;

interface Upstream {
  /** Its key in the setting: a name or a base URL. */
  id: string;
  baseUrl: string;
}

/** By the base URL that each was entered for, which is the only one that it is sent to. */
async function storedKeys({ secrets }: vscode.ExtensionContext) {
  return asObject(tryParseJson((await secrets.get(SECRET)) ?? '')) ?? {};
}

async function askBaseUrl(): Promise<Upstream | undefined> {
  const answer = await vscode.window.showInputBox({
    title: 'Set API Key',
    prompt: 'The base URL that the key is for',
    placeHolder: 'https://openrouter.ai/api/v1',
    validateInput: (text) => {
      const isBaseUrl = /^https?:\/\/[^?#@\s]+$/.test(text.trim()) && URL.canParse(text);
      return isBaseUrl ? null : 'Enter an http:// or https:// URL, with no query or password.';
    },
  });
  const baseUrl = answer?.trim().replace(/\/+$/, '');
  return baseUrl === undefined ? undefined : { id: baseUrl, baseUrl };
}

async function pickUpstream({ origin }: Services): Promise<Upstream | undefined> {
  if (origin.state.kind !== 'registered') throw new Error("Tracepane's engine is not running.");
  const { upstreams } = origin.state.window;
  const urls = Object.keys(asObject(userSetting(SETTING)) ?? {}).filter((id) => URL.canParse(id));
  const items: (vscode.QuickPickItem & { upstream?: Upstream })[] = [
    ...KEYED_UPSTREAMS.map((id) => {
      return { label: id, description: upstreams[id], upstream: { id, baseUrl: upstreams[id] } };
    }),
    ...urls.map((id) => ({ label: withoutIcons(id), upstream: { id, baseUrl: id } })),
    { label: 'Another base URL...' },
  ];
  const placeHolder = "The upstream whose calls get this key in place of the agent's";
  const chosen = await vscode.window.showQuickPick(items, { title: 'Set API Key', placeHolder });
  return chosen && (chosen.upstream ?? askBaseUrl());
}

async function setApiKey(services: Services): Promise<void> {
  const upstream = await pickUpstream(services);
  if (!upstream) return;
  const { id, baseUrl } = upstream;
  const answer = await vscode.window.showInputBox({
    title: `API Key for ${baseUrl}`,
    prompt: 'It is kept in SecretStorage. Leave it empty to remove the key.',
    password: true,
    ignoreFocusOut: true,
    validateInput: (text) =>
      /^[!-~]*$/.test(text.trim()) ? null : 'A key has no spaces or accents.',
  });
  if (answer === undefined) return;

  const key = answer.trim() || undefined;
  const { context } = services;
  await context.secrets.store(
    SECRET,
    JSON.stringify({ ...(await storedKeys(context)), [baseUrl]: key }),
  );
  const all = asObject(userSetting(SETTING)) ?? {};
  const options = { ...asObject(all[id]), apiKeyFrom: key && SECRET_STORAGE };
  const isEmpty = Object.values(options).every((value) => value === undefined);
  await settings().update(
    SETTING,
    { ...all, [id]: isEmpty ? undefined : options },
    vscode.ConfigurationTarget.Global,
  );
  notify('info', `Calls to ${baseUrl} now go with ${key ? 'this key' : "the agent's own key"}.`);
}

/** Keeps keys in SecretStorage, and hands them to each engine, which holds them in memory only. */
export const apiKeys: Feature = (services) => {
  const { context, link, log } = services;
  /** An editor that has never had a key must not take away those of another. */
  let hasChanged = false;
  let suppliedTo: LinkState | undefined;

  const supply = coalesce(async () => {
    if (link.state.kind !== 'up') return;
    const { engine } = link.state;
    const keys = Object.entries(await storedKeys(context)).filter(
      (entry): entry is [string, string] => Boolean(asString(entry[1])),
    );
    if (keys.length === 0 && !hasChanged) return;
    await engine.api.send('PUT /api/rules/keys', { body: Object.fromEntries(keys) });
  }, log);

  /** SecretStorage may ask to unlock a keyring, so it is read only once the rule is on. */
  function supplyOnce(): void {
    const needy = link.status?.rules?.on.includes('upstreams') ? link.state : undefined;
    if (needy && needy !== suppliedTo) supply();
    suppliedTo = needy;
  }

  return [
    command('tracepane.setApiKey', () => setApiKey(services)),
    link.onEvent((event) => event.type === 'status' && supplyOnce()),
    link.onDidChange(supplyOnce),
    context.secrets.onDidChange(() => {
      hasChanged = true;
      supply();
    }),
  ];
};
