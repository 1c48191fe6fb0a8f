import { expect, it } from 'vitest';
import { parsePrompt, routeOf } from '../../../src/dialects';
import { streamedReply, wholeReply } from '../../support/dialects';

const DIALECT = 'gemini-interactions';
const start = (index: number, step: object) => ({ event_type: 'step.start', index, step });
const add = (index: number, delta: object) => ({ event_type: 'step.delta', index, delta });
const usage = {
  total_input_tokens: 90,
  total_cached_tokens: 60,
  total_output_tokens: 4,
  total_thought_tokens: 6,
};

it('is known by its path', () => {
  const dialectAt = (path: string) => routeOf('POST', `https://host${path}`)?.dialect;
  expect(dialectAt('/v1beta/interactions?alt=sse')).toBe(DIALECT);
  expect(dialectAt('/v1beta1/projects/p/locations/global/interactions')).toBe(DIALECT);
  expect(dialectAt('/api/v10/interactions')).toBeUndefined();
});

it('reads a request that continues an earlier one', () => {
  const body = {
    model: 'gemini-3.8-flash',
    system_instruction: 'Be brief.',
    previous_interaction_id: 'i1',
    tools: [{ type: 'function', name: 'tide' }, { type: 'google_search' }],
    input: [
      { type: 'function_result', call_id: 't1', name: 'tide', result: { metres: 2 } },
      { type: 'user_input', content: [{ type: 'text', text: 'And tomorrow?' }] },
    ],
  };
  expect(parsePrompt(DIALECT, body, '/v1beta/interactions')).toMatchObject({
    previousResponseId: 'i1',
    system: [{ blocks: [{ text: 'Be brief.' }] }],
    tools: [
      { name: 'tide', runBy: 'client' },
      { name: 'google_search', runBy: 'server' },
    ],
    messages: [
      { role: 'user', blocks: [{ toolUseId: 't1', content: [{ text: '{"metres":2}' }] }] },
      { role: 'user', blocks: [{ text: 'And tomorrow?' }] },
    ],
  });
});

it('puts a stream together, and has no ending until it is told', () => {
  const events = [
    {
      event_type: 'interaction.created',
      interaction: { id: 'i2', model: 'gemini-3.8-flash', status: 'in_progress' },
    },
    start(0, { type: 'thought' }),
    add(0, { type: 'thought_summary', content: { type: 'text', text: 'Look it up.' } }),
    start(1, { type: 'google_search_call', id: 's1' }),
    add(1, { type: 'google_search_call', arguments: { queries: ['tide', 'moon'] } }),
    start(2, { type: 'model_output' }),
    add(2, { type: 'text', text: 'High ' }),
    add(2, { type: 'text', text: 'at six.' }),
    start(3, { type: 'function_call', id: 't2', name: 'tide', arguments: {} }),
    add(3, { type: 'arguments_delta', arguments: '{"day":' }),
    add(3, { type: 'arguments_delta', arguments: '2}' }),
    { event_type: 'interaction.completed', interaction: { status: 'requires_action', usage } },
  ];
  expect(streamedReply(DIALECT, events)).toMatchObject({
    id: 'i2',
    finished: true,
    blocks: [
      { type: 'reasoning', text: 'Look it up.' },
      { name: 'google_search', runBy: 'server' },
      { text: 'High at six.' },
      { name: 'tide', input: { day: 2 }, runBy: 'client' },
    ],
    metering: { usage: { input: 30, cacheRead: 60, output: 10 }, webSearches: 2 },
  });
  expect(streamedReply(DIALECT, events.slice(0, -1)).finished).toBe(false);
});

it('fails with a failed interaction or an error event', () => {
  expect(wholeReply(DIALECT, { id: 'i3', status: 'failed', steps: [] }).error?.type).toBe('failed');
  const event = { event_type: 'error', error: { code: 'quota', message: 'Spent.' } };
  expect(streamedReply(DIALECT, [event]).error).toEqual({ type: 'quota', message: 'Spent.' });
});
