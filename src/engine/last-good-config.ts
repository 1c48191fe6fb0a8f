import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { writeFile } from 'atomically';
import * as z from 'zod';
import { checkLayer } from '../config/layers';
import type { Layer } from '../config/schema';
import { readYamlFile } from '../config/yaml-file';
import { withoutUserinfo } from './origins/credentials';

// A typo in config.yaml must not cost a restarted engine its gateway or its budgets. The copy that
// is kept for this holds no credentials: they are read from the faulty file, which still has them.

export const LAST_GOOD_FILE = 'last-good-config.json';

/** By the path of the configuration file. */
const savedSchema = z.record(z.string(), z.unknown());

const WITHHELD_TOKEN = 'withheld-access-token';

function readSaved(dataDir: string): Record<string, unknown> {
  try {
    return savedSchema.parse(JSON.parse(readFileSync(path.join(dataDir, LAST_GOOD_FILE), 'utf8')));
  } catch {
    return {};
  }
}

function mapUpstreams(layer: Layer, map: (url: string, name: string) => string) {
  const entries = Object.entries(layer.upstreams ?? {});
  return Object.fromEntries(entries.map(([name, url]) => [name, map(url, name)]));
}

function withoutCredentials(layer: Layer): Layer {
  return {
    ...layer,
    accessToken: layer.accessToken && WITHHELD_TOKEN,
    upstreams: mapUpstreams(layer, withoutUserinfo),
    otlp: { ...layer.otlp, headers: undefined },
  };
}

/** What the file sets at one path of keys, as a layer. Empty where that part is faulty too. */
function soundPart(configFile: string, key: string, innerKey?: string): Layer {
  try {
    const written = readYamlFile(configFile).document.toJS() as Record<string, object>;
    const inner = Object.entries(written[key] ?? {}).filter(([name]) => name === innerKey);
    return checkLayer({ [key]: innerKey ? Object.fromEntries(inner) : written[key] }, String);
  } catch {
    return {};
  }
}

/** A credential is taken only for the address that it was saved with. */
function withCredentials(saved: Layer, configFile: string): Layer {
  const upstreams = mapUpstreams(saved, (url, name) => {
    const written = Object.values(soundPart(configFile, 'upstreams', name).upstreams ?? {});
    return written.find((each) => withoutUserinfo(each) === url) ?? url;
  });

  const { endpoint } = soundPart(configFile, 'otlp', 'endpoint').otlp ?? {};
  const { headers } = soundPart(configFile, 'otlp', 'headers').otlp ?? {};
  const otlp = endpoint === saved.otlp?.endpoint ? { ...saved.otlp, headers } : saved.otlp;

  // A token that nobody knows keeps a shared host closed.
  const token = soundPart(configFile, 'accessToken').accessToken ?? randomBytes(32).toString('hex');
  return { ...saved, upstreams, otlp, accessToken: saved.accessToken && token };
}

/** What a configuration file last said when it was sound, or null if it never was. */
export function lastGoodLayer(dataDir: string, configFile: string): Layer | null {
  const saved = readSaved(dataDir)[configFile];
  if (saved === undefined) return null;
  try {
    return withCredentials(checkLayer(saved, String), configFile);
  } catch {
    // Another release saved it.
    return null;
  }
}

export async function saveLastGood(dataDir: string, configFile: string, layer: Layer) {
  const saved = readSaved(dataDir);
  const text = JSON.stringify({ ...saved, [configFile]: withoutCredentials(layer) });
  if (text === JSON.stringify(saved)) return;
  await writeFile(path.join(dataDir, LAST_GOOD_FILE), text, { mode: 0o600, fsync: false });
}
