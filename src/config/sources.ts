import { existsSync } from 'node:fs';
import * as z from 'zod';
import { messageOf } from '../util/errors';
import { ConfigError } from './error';
import { checkLayer } from './layers';
import { STANDARD_CONFIG_FILE, type PathFlags } from './paths';
import type { Layer } from './schema';
import { upstreamsFromEnvironment, upstreamVariable } from './variables';
import { readYamlFile, type YamlFile } from './yaml-file';

export interface Flags extends PathFlags {
  host?: string;
  port?: string;
  readOnly?: boolean;
}

/** Text that is no number stays text, for the schema to refuse. */
function numeric(text: string | undefined): number | string | undefined {
  if (!text) return undefined;
  return /^\s*\d+\s*$/.test(text) ? Number(text) : text;
}

function boolean(text: string | undefined): boolean | string | undefined {
  if (!text) return undefined;
  return z.stringbool().safeParse(text.trim()).data ?? text;
}

function list(text: string | undefined): string[] | undefined {
  return text ? text.split(/[\s,]+/).filter(Boolean) : undefined;
}

function variableOf([key, name]: PropertyKey[]): string {
  if (key === 'upstreams') return upstreamVariable(String(name));
  return `TRACEPANE_${String(key).replace(/[A-Z]/g, '_$&').toUpperCase()}`;
}

export function flagsLayer({ host, port, readOnly }: Flags): Layer {
  return checkLayer({ host, port: numeric(port), readOnly }, ([flag]) => `--${String(flag)}`);
}

export function variablesLayer(env: NodeJS.ProcessEnv): Layer {
  const values = {
    host: env.TRACEPANE_HOST || undefined,
    port: numeric(env.TRACEPANE_PORT),
    allowedHosts: list(env.TRACEPANE_ALLOWED_HOSTS),
    accessToken: env.TRACEPANE_ACCESS_TOKEN || undefined,
    readOnly: boolean(env.TRACEPANE_READ_ONLY),
    upstreams: upstreamsFromEnvironment(env),
    secretHeaders: list(env.TRACEPANE_SECRET_HEADERS),
    maxBodyBytes: numeric(env.TRACEPANE_MAX_BODY_BYTES),
    retentionDays: numeric(env.TRACEPANE_RETENTION_DAYS),
    maxStorageMb: numeric(env.TRACEPANE_MAX_STORAGE_MB),
    transcripts: env.TRACEPANE_TRANSCRIPTS?.trim().toLowerCase() || undefined,
    shimCommands: list(env.TRACEPANE_SHIM_COMMANDS),
  };
  return checkLayer(values, variableOf);
}

/** The upstream variables of a window or launch, as it sent them. */
export function originLayer(upstreams: unknown): Layer {
  return checkLayer({ upstreams }, variableOf);
}

export function editorLayer(settings: object): Layer {
  return checkLayer(settings, (keys) => `Setting ${['tracepane', ...keys].join('.')}`);
}

function valueOf(yaml: YamlFile): unknown {
  const [fault] = yaml.document.errors;
  if (fault) throw new ConfigError(`${yaml.locateOffset(fault.pos[0])}: ${fault.message}`);
  try {
    return yaml.document.toJS();
  } catch (error) {
    throw new ConfigError(`${yaml.locateOffset(0)}: ${messageOf(error)}`);
  }
}

export function fileLayer(file: string): Layer {
  if (file === STANDARD_CONFIG_FILE && !existsSync(file)) return {};
  const yaml = readYamlFile(file);
  return checkLayer(valueOf(yaml), (keys) => {
    return keys.length === 0 ? yaml.locateOffset(0) : `${yaml.locateKey(keys)}: ${keys.join('.')}`;
  });
}
