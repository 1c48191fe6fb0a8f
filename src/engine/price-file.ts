import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { writeFile } from 'atomically';
import { PRIVATE_FILE } from '../journal/files';
import type { Logger } from '../model/logger';
import { downloadSchema, type Download } from '../pricing/catalogue-format';
import { tryParseJson } from '../util/json';

function pathIn(dataDir: string): string {
  return join(dataDir, 'prices.json');
}

export function savePrices(dataDir: string, download: Download): Promise<void> {
  return writeFile(pathIn(dataDir), JSON.stringify(download), { mode: PRIVATE_FILE });
}

/** Changes with each download. */
export function pricesSavedAt(dataDir: string): number | undefined {
  return statSync(pathIn(dataDir), { throwIfNoEntry: false })?.mtimeMs;
}

/** The catalogue that Update Prices last downloaded, if any. */
export function loadPrices(dataDir: string, logger: Logger): Download | null {
  const path = pathIn(dataDir);
  try {
    return downloadSchema.parse(tryParseJson(readFileSync(path, 'utf8')));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT') {
      logger.warn(`${path} cannot be read, so the bundled prices apply. Update prices again.`);
    }
    return null;
  }
}
