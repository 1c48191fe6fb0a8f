import { readFile } from 'node:fs/promises';
import path from 'node:path';
import type { Provider } from '../model/wire';
import { codeOf } from '../util/errors';
import { asNumber, asObject, asString, tryParseJson } from '../util/json';

/** `DIR/engine.json`. It outlives the engine, because open terminals keep the port and the key. */
export interface EngineFile {
  pid: number;
  host: string;
  port: number;
  version: string;
  captureKey: string;
  apiToken: string;
  /** An editor or a shim started it, so it may idle out or hand over to a newer one. */
  background: boolean;
  /** No window restarts it until the user asks. */
  stoppedByUser: boolean;
}

export const DEFAULT_HOST = '127.0.0.1';

export function engineFilePath(dataDir: string): string {
  return path.join(dataDir, 'engine.json');
}

export function logFilePath(dataDir: string): string {
  return path.join(dataDir, 'engine.log');
}

/** Checked without zod, which would slow every activation and every shim. */
function parseEngineFile(text: string): EngineFile | null {
  const fields = asObject(tryParseJson(text)) ?? {};
  const [pid, port] = [fields.pid, fields.port].map(asNumber);
  const [version, captureKey, apiToken] = [fields.version, fields.captureKey, fields.apiToken].map(
    asString,
  );
  if (!pid || !port || !version || !captureKey || !apiToken) return null;
  return {
    pid,
    host: asString(fields.host) ?? DEFAULT_HOST,
    port,
    version,
    captureKey,
    apiToken,
    background: fields.background === true,
    stoppedByUser: fields.stoppedByUser === true,
  };
}

/** What the directory's last engine wrote, running or not. Null when missing or damaged. */
export async function readEngineFile(dataDir: string): Promise<EngineFile | null> {
  try {
    return parseEngineFile(await readFile(engineFilePath(dataDir), 'utf8'));
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return null;
    throw error;
  }
}

export function engineUrl({ host, port }: Pick<EngineFile, 'host' | 'port'>): string {
  return host.includes(':') ? `http://[${host}]:${port}` : `http://${host}:${port}`;
}

/** The base URL that sends a client's calls through the relay. It has no trailing slash. */
export function baseUrlOf(file: EngineFile, provider: Provider, originId?: string): string {
  const key = originId === undefined ? file.captureKey : `${file.captureKey}.${originId}`;
  return `${engineUrl(file)}/c/${key}/${provider}`;
}
