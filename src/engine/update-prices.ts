import { HTTPException } from 'hono/http-exception';
import type { Logger } from '../model/logger';
import type { NetworkSettings } from '../model/origin';
import { MIB, SECOND, type Ms } from '../model/units';
import type { PriceUpdate } from '../model/usage';
import { catalogueSchema, type Download } from '../pricing/catalogue-format';
import { Network } from '../relay/network/network';
import { messageOf } from '../util/errors';
import { tryParseJson } from '../util/json';
import { sendThrough } from './chat-host';
import { savePrices } from './price-file';

/** The catalogue is about one MiB. */
const MAX_BYTES = 16 * MIB;
const TIME_LIMIT: Ms = 60 * SECOND;

async function download(url: URL, settings: NetworkSettings, logger: Logger): Promise<string> {
  const network = new Network(logger);
  try {
    const request = {
      method: 'GET',
      headers: {},
      signal: AbortSignal.timeout(TIME_LIMIT),
    } as const;
    const { status, body } = await sendThrough(network, settings)(url, request);
    if (status !== 200) throw new Error(`it answered with status ${status}.`);
    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of body) {
      size += chunk.length;
      if (size > MAX_BYTES) throw new Error(`its answer is over ${MAX_BYTES / MIB} MiB.`);
      chunks.push(chunk);
    }
    return new TextDecoder().decode(Buffer.concat(chunks));
  } finally {
    await network.close();
  }
}

function checked(text: string): Download['sellers'] {
  const json = tryParseJson(text);
  if (json === undefined) throw new Error('its answer is not JSON.');
  const { data, error } = catalogueSchema.safeParse(json);
  if (data) return data;
  const [issue] = error.issues;
  const place = issue?.path.length ? ` at ${issue.path.join('.')}` : '';
  throw new Error(`its answer is not a price catalogue${place}: ${issue?.message}.`);
}

/** Downloads the catalogue over the asker's network, and keeps it only if all of it is sound. */
export async function updatePrices(
  source: string,
  network: NetworkSettings,
  { dataDir, logger }: { dataDir: string; logger: Logger },
): Promise<PriceUpdate> {
  const url = new URL(source);
  const sellers = await download(url, network, logger)
    .then(checked)
    .catch((error: unknown) => {
      const message = `Cannot update prices from ${url.host}: ${messageOf(error)} The prices are unchanged.`;
      throw new HTTPException(502, { message });
    });
  await savePrices(dataDir, { downloadedAt: Date.now(), sellers });
  return { source: url.host, models: sellers.reduce((sum, { models }) => sum + models.length, 0) };
}
