import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tryParseJson } from '../../model/json';
import { KIB } from '../../model/units';
import { PRIVATE_FILE } from '../journal/files';
import { savedLedger, type SavedLedger } from './ledger';

const SPARE_BYTES = 64 * KIB;

function ledgerPath(dataDir: string): string {
  return join(dataDir, 'spend.json');
}

export function readLedger(dataDir: string): SavedLedger | undefined {
  try {
    return savedLedger.safeParse(tryParseJson(readFileSync(ledgerPath(dataDir), 'utf8'))).data;
  } catch {
    return undefined;
  }
}

/** The file is padded with spaces and written in place, so that a full disk still has room for it. */
export function writeLedger(dataDir: string, ledger: SavedLedger): void {
  const path = ledgerPath(dataDir);
  const json = Buffer.from(JSON.stringify(ledger));
  const size = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
  const padded = Buffer.alloc(json.length <= size ? size : json.length + SPARE_BYTES, ' ');
  json.copy(padded);
  writeFileSync(path, padded, { flag: size > 0 ? 'r+' : 'w', mode: PRIVATE_FILE });
}
