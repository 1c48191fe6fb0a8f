import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import {
  parsePrompt,
  parseReply,
  readableBody,
  routeOf,
  streamEvents,
} from '../../../src/dialects';
import { textOf } from '../../../src/model/message';
import { HeadMasker } from '../../../src/recorder/masking/heads';
import { ResponseMasker } from '../../../src/recorder/masking/response';
import { Secrets } from '../../../src/recorder/masking/secrets';
import { arriving, cutAt } from '../../support/dialects';
import { awsFrame, bedrockFrame } from '../../support/model-server/bedrock';

const HOST = 'https://bedrock-runtime.eu-west-1.amazonaws.com';
const ARN = 'arn:aws:bedrock:eu-west-1:111122223333';
const KEY = 'made-up-session-token-0123456789';

function framesSaying(...texts: string[]): Buffer[] {
  const message = { id: 'msg_1', model: 'claude-opus-4-8', usage: { input_tokens: 12 } };
  const metrics = { inputTokenCount: 12, outputTokenCount: 5, cacheReadInputTokenCount: 300 };
  return [
    { type: 'message_start', message },
    ...texts.map((text) => ({
      type: 'content_block_delta',
      index: 0,
      delta: { type: 'text_delta', text },
    })),
    { type: 'message_delta', delta: { stop_reason: 'end_turn' }, usage: { output_tokens: 5 } },
    { type: 'message_stop', 'amazon-bedrock-invocationMetrics': metrics },
  ].map((data) => bedrockFrame({ data }));
}

const read = (chunks: Uint8Array[]) => parseReply('anthropic', arriving(chunks));

describe('a request', () => {
  it.each([
    [
      'us.anthropic.claude-sonnet-4-5-20250929-v1%3A0',
      'us.anthropic.claude-sonnet-4-5-20250929-v1:0',
    ],
    ['global.anthropic.claude-opus-5-6', 'global.anthropic.claude-opus-5-6'],
    [
      encodeURIComponent(`${ARN}:inference-profile/eu.anthropic.claude-opus-5`),
      'eu.anthropic.claude-opus-5',
    ],
    [
      encodeURIComponent(`${ARN}:application-inference-profile/a1`),
      `${ARN}:application-inference-profile/a1`,
    ],
    [`${ARN}:application-inference-profile/a1`, `${ARN}:application-inference-profile/a1`],
  ])('names its model in the path: %s', (id, model) => {
    for (const [action, stream] of [
      ['invoke', false],
      ['invoke-with-response-stream', true],
    ] as const) {
      const url = `${HOST}/model/${id}/${action}`;
      expect(routeOf('POST', url)).toEqual({ dialect: 'anthropic', generation: true });
      expect(parsePrompt('anthropic', { messages: [] }, url)).toMatchObject({ model, stream });
    }
  });

  it('is no generation when it counts tokens or is for another maker', () => {
    expect(routeOf('POST', `${HOST}/model/anthropic.claude-opus-5/count-tokens`)?.generation).toBe(
      false,
    );
    expect(routeOf('POST', `${HOST}/model/amazon.titan-embed-text-v2%3A0/invoke`)).toBeNull();
  });

  it('has its signature and its token masked', () => {
    const signed =
      'AWS4-HMAC-SHA256 Credential=MADEUPID/20261225/eu-west-1/bedrock/aws4_request, SignedHeaders=host, Signature=0a1b';
    const headers = [
      ['Authorization', signed],
      ['X-Amz-Security-Token', KEY],
    ] as const;
    const masked = new HeadMasker(new Secrets([]), []).headers(headers);
    expect(JSON.stringify(masked)).not.toMatch(/MADEUPID|0a1b|made-up/);
  });
});

describe('an event stream', () => {
  const frames = framesSaying('Grüße, ', '世界.');
  const whole = Buffer.concat(frames);

  it('reads alike wherever it is cut', () => {
    const property = fc.property(fc.array(fc.nat(whole.length)), (cuts) => {
      expect(read(cutAt(whole, cuts))).toMatchObject({
        blocks: [{ text: 'Grüße, 世界.' }],
        metering: { usage: { input: 12, cacheRead: 300, output: 5 } },
        finished: true,
        error: null,
        problems: [],
      });
    });
    fc.assert(property);
  });

  it('shows as named, timed events, and as text', () => {
    expect(streamEvents(arriving(frames)).slice(0, 2)).toMatchObject([
      { name: 'message_start', atMs: 10 },
      { name: 'content_block_delta', atMs: 20, data: expect.stringContaining('Grüße') },
    ]);
    expect(readableBody(whole).toString()).toMatch(/^event: message_start\ndata: {"type"/);
  });

  it.each([
    [
      bedrockFrame({ name: 'throttlingException', data: { message: 'Slow down.' } }),
      'throttlingException',
    ],
    [
      awsFrame(
        { ':message-type': 'error', ':error-code': 'Internal', ':error-message': 'Slow down.' },
        '',
      ),
      'Internal',
    ],
  ])('fails with an exception in it', (frame, type) => {
    expect(read([...frames.slice(0, 2), frame]).error).toEqual({ type, message: 'Slow down.' });
  });

  it('ends at a frame that is cut short or fails its checksum', () => {
    const damaged = Buffer.from(frames[2]!).fill('x', 100, 101);
    for (const rest of [[frames[2]!.subarray(0, 40)], [damaged, ...frames.slice(3)]]) {
      expect(read([...frames.slice(0, 2), ...rest])).toMatchObject({
        blocks: [{ text: 'Grüße, ' }],
        finished: false,
      });
    }
  });

  function stored(chunks: Uint8Array[]): Buffer {
    const masker = new ResponseMasker(new Secrets([KEY]));
    const parts = chunks.map((chunk) => {
      masker.add(chunk);
      return masker.take();
    });
    return Buffer.concat([...parts, masker.takeRest(false)]);
  }

  it('is stored byte for byte, but for a credential that it repeats', () => {
    const leaky = Buffer.concat(framesSaying(`It is ${KEY.slice(0, 9)}`, `${KEY.slice(9)}.`));
    const property = fc.property(fc.array(fc.nat(whole.length)), (cuts) => {
      expect(stored(cutAt(whole, cuts)).equals(whole)).toBe(true);
      const masked = stored(cutAt(leaky, cuts));
      expect(masked.length).toBe(leaky.length);
      expect(textOf(read([masked]).blocks)).toBe(`It is ${'*'.repeat(KEY.length)}.`);
    });
    fc.assert(property);
  });
});
