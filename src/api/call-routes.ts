import * as z from 'zod';
import { readableBody, streamEvents } from '../dialects';
import { promptOf, responseOf } from '../facts/parse';
import { callsIn } from '../history/analytics/selection';
import { callDetail } from '../history/queries/call';
import { Bodies, requireCall } from '../history/queries/history';
import { CALL_SORTS, listCalls } from '../history/queries/lists';
import type { Store } from '../history/store';
import { promptAsText } from '../trace/prompt-text';
import { clip } from './clip';
import type { Handlers } from './handler';
import { filterOf, listParameters, offsetParameters, queryOf, slicePage } from './parameters';
import { NOT_HERE, selectionParameters } from './selection';

const callListParameters = listParameters.extend({
  ...selectionParameters.shape,
  subagent: NOT_HERE,
  tool: NOT_HERE,
  sort: z.enum(Object.keys(CALL_SORTS) as (keyof typeof CALL_SORTS)[]).default('started'),
});
const readableParameter = z.object({ readable: z.stringbool().default(false) });

export function callRoutes({ history }: Store): Handlers {
  const storedCall = (id: string) => new Bodies(history).stored(requireCall(history, id));

  return {
    'GET /api/calls': (request) => {
      const query = { ...queryOf(request, callListParameters), signal: request.signal };
      return listCalls(history, { ...query, filter: filterOf(request), within: callsIn(query) });
    },
    'GET /api/calls/:id': async (request) => {
      return clip(request, await callDetail(history, request.params.id));
    },
    'GET /api/calls/:id/request': async ({ params, masker }) => {
      return masker.bytes((await storedCall(params.id)).requestBody());
    },
    'GET /api/calls/:id/forwarded': async ({ params, masker }) => {
      return masker.bytes((await storedCall(params.id)).forwardedBody());
    },
    'GET /api/calls/:id/response': async (request) => {
      const body = (await storedCall(request.params.id)).responseBody();
      // A masked body is for a model to read, which Bedrock's binary frames are not.
      if (request.masker.isOn) return readableBody(request.masker.response(body));
      return queryOf(request, readableParameter).readable ? readableBody(body) : body;
    },
    'GET /api/calls/:id/normalised': async ({ params, masker }) => {
      const call = await storedCall(params.id);
      const prompt = promptOf(call);
      return prompt ? promptAsText(masker.prompt(prompt)) : masker.bytes(call.requestBody());
    },
    'GET /api/calls/:id/messages': async (request) => {
      const messages = promptOf(await storedCall(request.params.id))?.messages ?? [];
      const { items, ...page } = slicePage(messages, queryOf(request, offsetParameters));
      return clip(request, { messages: items, ...page });
    },
    'GET /api/calls/:id/events': async (request) => {
      const response = responseOf(await storedCall(request.params.id));
      if (response) response.body = request.masker.response(Buffer.from(response.body));
      const events = response ? streamEvents(response) : [];
      const { items, ...page } = slicePage(events, queryOf(request, offsetParameters));
      return { events: items, ...page };
    },
  };
}
