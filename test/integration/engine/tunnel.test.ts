import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { privateAuthority } from '../../support/certificates';
import { startInternet, type Internet } from '../../support/internet';
import { startModelServer, type ModelServer } from '../../support/model-server';
import { engineForTest, launchInTunnel, outcomes } from './support';

let model: ModelServer;
let internet: Internet;

beforeAll(async () => {
  model = await startModelServer();
  internet = await startInternet(model);
});
afterAll(() => Promise.all([internet.close(), model.close()]));

async function connectStatus(url: string, headers: Record<string, string>) {
  const request = http.request(url, { method: 'CONNECT', path: 'github.test:443', headers });
  const [response, socket] = await once(request.end(), 'connect');
  socket.destroy();
  return response.statusCode;
}

it('serves a launch across a restart, and no web page or stranger', async () => {
  const first = await engineForTest({ upstreamVariables: false, env: internet.env });
  const { call, headers } = await launchInTunnel(first.client, internet);
  expect((await call('one')).status).toBe(200);
  await first.settled();
  await first.stop('SIGKILL');

  const { dataDir } = first;
  const engine = await engineForTest({ upstreamVariables: false, env: internet.env, dataDir });
  expect((await call('two')).status).toBe(200);
  expect(await outcomes(engine.client)).toEqual(['ok', 'ok']);

  const origin = 'https://evil.test';
  expect(await connectStatus(engine.url, headers)).toBe(200);
  expect(await connectStatus(engine.url, { ...headers, origin })).toBe(403);
  expect(await connectStatus(engine.url, { host: 'evil.test' })).toBe(407);
  const path = `${engine.url}/api/sessions`;
  const [throughProxy] = await once(http.get(engine.url, { path, headers }), 'response');
  expect(throughProxy.statusCode).toBe(401);
});

it('shows no call to a program that takes its port, even one with an authority of its own', async () => {
  const engine = await engineForTest({ upstreamVariables: false, env: internet.env });
  const { call } = await launchInTunnel(engine.client, internet);
  await engine.stop('SIGKILL');

  const { issue } = await privateAuthority('Tracepane local authority');
  const read: string[] = [];
  const impostor = https.createServer(await issue('api.anthropic.com'), (request, response) => {
    read.push(request.url!);
    response.end();
  });
  const squatter = http.createServer().on('connect', (_, socket) => {
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    impostor.emit('connection', socket);
  });
  await once(squatter.listen(engine.port, '127.0.0.1'), 'listening');
  onTestFinished(() => void squatter.close());

  await expect(call('private')).rejects.toMatchObject({
    cause: { code: expect.stringMatching(/SIGNATURE/) },
  });
  expect(read).toEqual([]);
});
