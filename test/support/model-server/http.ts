import { decompress } from 'fzstd';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { gunzipSync } from 'node:zlib';
import { anthropic } from './anthropic';
import { bedrock, bedrockFrame } from './bedrock';
import { chat } from './chat';
import { tokensIn, type Dialect, type StreamEvent, type Wire } from './dialect';
import type { Exchange } from './exchange';
import { codeAssist, gemini } from './gemini';
import type { Model } from './model';
import { play } from './playback';
import { responses } from './responses';

const DIALECTS = [codeAssist, anthropic, bedrock, chat, responses, gemini];

export async function readBody(request: IncomingMessage): Promise<string> {
  const bytes = await buffer(request);
  const encoding = request.headers['content-encoding'];
  if (encoding === 'zstd') return Buffer.from(decompress(bytes)).toString();
  return (encoding === 'gzip' ? gunzipSync(bytes) : bytes).toString();
}

function serverSentEvent({ name, data }: StreamEvent): string {
  const payload = typeof data === 'string' ? data : JSON.stringify(data);
  return `${name ? `event: ${name}\n` : ''}data: ${payload}\n\n`;
}

export function sendJson(exchange: Exchange, response: ServerResponse, status: number, body: Wire) {
  exchange.status = status;
  exchange.response = JSON.stringify(body);
  response.writeHead(status, { 'content-type': 'application/json' }).end(exchange.response);
}

async function generate(
  model: Model,
  dialect: Dialect,
  exchange: Exchange,
  response: ServerResponse,
) {
  const { url, headers, body } = exchange;
  const generation = await model.generate(dialect, url, headers, JSON.parse(body));
  const { request, reply, answer } = generation;
  const streams = request.stream && (reply.error?.status ?? 200) === 200;
  if (reply.delayMs) await sleep(reply.delayMs);
  if (!streams) await reply.gate?.pass();
  for (const [name, value] of Object.entries(reply.headers ?? {})) response.setHeader(name, value);
  if (reply.error && !streams) {
    return sendJson(exchange, response, reply.error.status, dialect.error(reply.error).data);
  }

  generation.begin();
  if (!streams) {
    if (reply.reset) return void response.destroy();
    return sendJson(exchange, response, 200, dialect.whole(answer, request));
  }
  exchange.status = 200;
  const isBinary = dialect === bedrock;
  const type = isBinary ? 'application/vnd.amazon.eventstream' : 'text/event-stream';
  response.writeHead(200, { 'content-type': type });
  await play(dialect, generation, {
    send(event) {
      const text = serverSentEvent(event);
      exchange.response += text;
      const sent = isBinary ? bedrockFrame(event) : text;
      return new Promise((resolve) => response.write(sent, () => resolve()));
    },
    reset: () => response.destroy(),
  });
  response.end();
}

export async function answerHttp(model: Model, exchange: Exchange, response: ServerResponse) {
  response.on('close', () => (exchange.cutShort = !response.writableFinished));
  const [path = ''] = exchange.url.split('?');
  const dialect = DIALECTS.find((each) => each.path.test(path));
  if (dialect && exchange.method === 'POST') return generate(model, dialect, exchange, response);

  const tokens = tokensIn(exchange.body);
  if (path.endsWith('/count_tokens')) {
    return sendJson(exchange, response, 200, { input_tokens: tokens });
  }
  if (path.endsWith('/count-tokens')) {
    return sendJson(exchange, response, 200, { inputTokens: tokens });
  }
  if (path.endsWith('/inference-profiles')) {
    return sendJson(exchange, response, 200, { inferenceProfileSummaries: [] });
  }
  if (path.endsWith(':countTokens')) {
    return sendJson(exchange, response, 200, { totalTokens: tokens });
  }
  const error = { type: 'not_found_error', message: `Nothing is served at ${path}.` };
  sendJson(exchange, response, 404, { type: 'error', error });
}
