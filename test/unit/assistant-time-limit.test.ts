import { once } from 'node:events';
import { expect, it, vi } from 'vitest';
import { Api } from '../../src/api/client';
import { consult } from '../../src/assistant/consult';
import { chatRoutes } from '../../src/assistant/models/routes';
import { ANSWER_TIME_LIMIT, type ChatPrompt, type ChatProvider } from '../../src/model/assistant';

it('ends the call to a silent model at the time limit, and says why', async () => {
  const limit = new AbortController();
  const timeout = vi.spyOn(AbortSignal, 'timeout').mockReturnValue(limit.signal);
  const connection = { baseUrl: 'http://127.0.0.1:9', key: null, model: 'silent' };
  const routes = chatRoutes({
    vault: {
      read: async () => JSON.stringify({ byProvider: { custom: connection } }),
      write: async () => undefined,
    },
    isReadOnly: () => false,
    async send(_, { signal }) {
      setImmediate(() => limit.abort());
      await once(signal, 'abort');
      throw signal.reason;
    },
  });
  const lines: string[] = [];
  const api = new Api(async ({ path, onText, ...request }) => {
    const body = await (await routes.request(path, request)).text();
    lines.push(body);
    onText?.(body);
    return { status: 200, body };
  });
  const prompt: ChatPrompt = { system: '', messages: [{ role: 'user', text: 'Why?' }] };
  const provider = { id: 'custom' } as ChatProvider;

  const answer = consult(api, { provider, prompt, onText: vi.fn(), onLookup: vi.fn() });
  await expect(answer).rejects.toThrow('did not finish within 3 minutes');
  expect(lines.join()).toContain('did not finish within 3 minutes');
  expect(timeout.mock.calls).toEqual([[ANSWER_TIME_LIMIT], [ANSWER_TIME_LIMIT]]);
});
