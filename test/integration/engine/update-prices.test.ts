import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { CallList } from '../../../src/model/api';
import type { TestEngine } from '../../support/engine';
import { temporaryDirectory } from '../../support/environment';
import { catalogueWith } from '../../support/pricing';
import { createAuthority, REMOTE_HOST, startProxy } from '../../support/relay/network';
import { listenForTest } from '../../support/relay/servers';
import { detailsOf } from '../../support/wire-calls';
import { engineForTest, tracepane } from './support';

const CALL = {
  url: 'https://api.openai.com/v1/responses',
  request: { model: 'gpt-9', input: 'When is high tide?' },
  response: { id: 'r1', output: [], usage: { input_tokens: 1_000_000, output_tokens: 0 } },
};

async function costIn(engine: TestEngine) {
  await engine.settled();
  return (await engine.api<CallList>('/api/calls')).calls[0]?.costUsd;
}

test("prices are downloaded on request, by the asker's proxy, checked, and kept", async () => {
  const authority = await createAuthority('Company');
  const caFile = join(temporaryDirectory(), 'company.pem');
  writeFileSync(caFile, authority.pem);
  let answer = JSON.stringify(catalogueWith({ 'gpt-9': 3 }));
  const host = await listenForTest(
    authority.createServer().on('request', (_, response) => response.end(answer)),
  );
  const proxy = await startProxy(host.port);
  const config = { pricing: { catalogueUrl: `https://${REMOTE_HOST}/data.json` } };
  const engine = await engineForTest({ config });
  const { dataDir } = engine;
  const update = () =>
    tracepane(['prices', 'update', '--data-dir', dataDir], {
      HTTPS_PROXY: proxy.url,
      NODE_EXTRA_CA_CERTS: caFile,
    });

  await detailsOf(engine, [CALL]);
  expect([await costIn(engine), proxy.tunnels.length]).toEqual([null, 0]);
  expect((await update()).stdout).toContain(`Downloaded 3 prices from ${REMOTE_HOST}.`);
  expect(await costIn(engine)).toBeCloseTo(3);

  const saved = readFileSync(join(dataDir, 'prices.json'));
  for (const [bad, cause] of [
    ['<html>Sign in</html>', 'is not JSON'],
    [
      JSON.stringify(catalogueWith({ 'gpt-9': -1 })),
      'is not a price catalogue at 0.models.0.prices',
    ],
  ] as const) {
    answer = bad;
    expect((await update()).stderr).toContain(cause);
  }
  expect(readFileSync(join(dataDir, 'prices.json'))).toEqual(saved);

  await engine.stop();
  expect(await costIn(await engineForTest({ dataDir, config }))).toBeCloseTo(3);
});
