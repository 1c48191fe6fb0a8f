import { Hono } from 'hono';
import * as z from 'zod';
import { readableBody, streamEvents } from '../dialects';
import { promptOf, responseOf } from '../facts/parse';
import { callsIn } from '../history/analytics/selection';
import { callDetail } from '../history/queries/call';
import { Bodies, requireCall } from '../history/queries/history';
import { CALL_SORTS, listCalls } from '../history/queries/lists';
import type { Store } from '../history/store';
import { promptAsText } from '../trace/prompt-text';
import { clippedJson } from './clip';
import { filterOf, listParameters, offsetParameters, queryOf, slicePage } from './parameters';
import { NOT_HERE, selectionParameters } from './selection';

const callListParameters = listParameters.extend({
  ...selectionParameters.shape,
  subagent: NOT_HERE,
  tool: NOT_HERE,
  sort: z.enum(Object.keys(CALL_SORTS) as (keyof typeof CALL_SORTS)[]).default('started'),
});

/** Never under the type that it had on the wire: a browser must not run a captured page. */
function asPlainText(body: Uint8Array | string): Response {
  const headers = {
    'content-type': 'text/plain; charset=utf-8',
    'x-content-type-options': 'nosniff',
  };
  return new Response(body, { headers });
}

export function callRoutes({ history }: Store) {
  const storedCall = (id: string) => new Bodies(history).stored(requireCall(history, id));

  return new Hono()
    .get('/calls', async (c) => {
      const query = { ...queryOf(c, callListParameters), signal: c.req.raw.signal };
      return c.json(
        await listCalls(history, { ...query, filter: filterOf(c), within: callsIn(query) }),
      );
    })
    .get('/calls/:id', async (c) => {
      return clippedJson(c, await callDetail(history, c.req.param('id')));
    })
    .get('/calls/:id/request', async (c) => {
      return asPlainText(c.var.masker.bytes((await storedCall(c.req.param('id'))).requestBody()));
    })
    .get('/calls/:id/forwarded', async (c) => {
      return asPlainText(c.var.masker.bytes((await storedCall(c.req.param('id'))).forwardedBody()));
    })
    .get('/calls/:id/response', async (c) => {
      const call = await storedCall(c.req.param('id'));
      const { masker } = c.var;
      // A masked body is for a model to read, which Bedrock's binary frames are not.
      if (masker.isOn) return asPlainText(readableBody(masker.response(call.responseBody())));
      const isForReading = c.req.query('readable') === 'true';
      return asPlainText(isForReading ? readableBody(call.responseBody()) : call.responseBody());
    })
    .get('/calls/:id/normalised', async (c) => {
      const call = await storedCall(c.req.param('id'));
      const prompt = promptOf(call);
      const { masker } = c.var;
      return asPlainText(
        prompt ? promptAsText(masker.prompt(prompt)) : masker.bytes(call.requestBody()),
      );
    })
    .get('/calls/:id/messages', async (c) => {
      const prompt = promptOf(await storedCall(c.req.param('id')));
      const { items, ...page } = slicePage(prompt?.messages ?? [], queryOf(c, offsetParameters));
      return clippedJson(c, { messages: items, ...page });
    })
    .get('/calls/:id/events', async (c) => {
      const response = responseOf(await storedCall(c.req.param('id')));
      if (response) response.body = c.var.masker.response(Buffer.from(response.body));
      const events = response ? streamEvents(response) : [];
      const { items, ...page } = slicePage(events, queryOf(c, offsetParameters));
      return c.json({ events: items, ...page });
    });
}
