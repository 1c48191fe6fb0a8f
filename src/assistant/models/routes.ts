import { Hono } from 'hono';
import { stream } from 'hono/streaming';
import { isLoopback } from '../../config/loopback';
import type { ApiError } from '../../model/api';
import {
  ANSWER_TIME_LIMIT,
  OUT_OF_TIME,
  type ChatEvent,
  type ChatProvider,
  type ChatSettings,
} from '../../model/assistant';
import { SECOND, type Ms } from '../../model/units';
import { Masker } from '../../secrets/masker';
import { messageOf } from '../../util/errors';
import { maskPrompt } from '../masked-prompt';
import { Connections, type Access, type Connection } from './connections';
import { ChatError, type ChatHost, type ModelSource } from './host';
import { HttpModels } from './http-models';
import { readAccess, readFields, readPrompt, readText } from './input';
import { EDITOR_PRESET, PRESETS, type Preset } from './presets';

const LIST_TIMEOUT = 30 * SECOND;
const READ_ONLY = 'This engine is read-only, so it calls no model.';

function describe({ id, label, baseUrl, key }: Preset, saved?: Connection): ChatProvider {
  return {
    id,
    label,
    key,
    baseUrl: saved?.baseUrl ?? baseUrl,
    hasKey: Boolean(saved?.key),
    model: saved?.model ?? null,
  };
}

function isVendors(baseUrl: string, preset: Preset): boolean {
  return baseUrl === preset.baseUrl && !isLoopback(new URL(baseUrl).hostname);
}

function sourceOf(host: ChatHost, preset: Preset, { baseUrl, key }: Access): ModelSource {
  if (preset.speaks === 'editor' || baseUrl === null) {
    if (host.editorModels) return host.editorModels;
    throw new ChatError(404, "The editor's models can be used only in the editor.");
  }
  const allowed = host.allowedBaseUrls?.();
  if (allowed && !allowed.includes(baseUrl) && !isVendors(baseUrl, preset)) {
    const rule = "the vendors' own addresses and the configured upstreams";
    throw new ChatError(403, `On a shared host the assistant reaches only ${rule}.`);
  }
  return new HttpModels(
    { dialect: preset.speaks, baseUrl, key, keyPath: preset.keyPath },
    host.send,
  );
}

function within(limit: Ms, { signal }: Request): AbortSignal {
  return AbortSignal.any([signal, AbortSignal.timeout(limit)]);
}

async function* withEnding(
  events: AsyncIterable<ChatEvent>,
  signal: AbortSignal,
): AsyncIterable<ChatEvent> {
  try {
    yield* events;
    signal.throwIfAborted();
    yield { type: 'end' };
  } catch (error) {
    // Only the time limit aborts a request that still has a reader.
    yield { type: 'error', error: signal.aborted ? OUT_OF_TIME : messageOf(error) };
  }
}

/** The routes under `/api/assistant`. The engine serves them, and the extension for its panel. */
export function chatRoutes(host: ChatHost) {
  const connections = new Connections(host.vault);
  const presets = host.editorModels ? [EDITOR_PRESET, ...PRESETS] : PRESETS;

  async function settings(): Promise<ChatSettings> {
    if (host.isReadOnly())
      return { providers: [], active: null, problem: READ_ONLY, readOnly: true };
    const { active, byProvider, problem } = await connections.read();
    const providers = presets.map((preset) => describe(preset, byProvider[preset.id]));
    return { providers, active, problem, readOnly: false };
  }

  async function providerOf(id: string) {
    if (host.isReadOnly()) throw new ChatError(403, READ_ONLY);
    const preset = presets.find((each) => each.id === id);
    if (!preset) throw new ChatError(404, `There is no provider "${id}".`);
    return { preset, saved: (await connections.read()).byProvider[id] };
  }

  return new Hono()
    .onError((error, c) => {
      const status = error instanceof ChatError ? error.status : 500;
      return c.json<ApiError>({ error: error.message }, status);
    })
    .get('/api/assistant', async (c) => c.json(await settings()))
    .put('/api/assistant/providers/:id', async (c) => {
      const { preset, saved } = await providerOf(c.req.param('id'));
      const fields = readFields(await c.req.text());
      const access = readAccess(fields, preset, saved);
      const source = sourceOf(host, preset, access);
      const model = readText(fields, 'model');
      if (model === undefined) throw new ChatError(400, 'Choose a model, or type its name.');
      if (access.key !== null) await source.checkKey?.(model, within(LIST_TIMEOUT, c.req.raw));
      await connections.connect(preset.id, { ...access, model });
      return c.json(await settings());
    })
    .delete('/api/assistant/providers/:id', async (c) => {
      await connections.disconnect((await providerOf(c.req.param('id'))).preset.id);
      return c.json(await settings());
    })
    .post('/api/assistant/providers/:id/models', async (c) => {
      const { preset, saved } = await providerOf(c.req.param('id'));
      const access = readAccess(readFields(await c.req.text()), preset, saved);
      const signal = within(LIST_TIMEOUT, c.req.raw);
      return c.json({ models: await sourceOf(host, preset, access).list(signal) });
    })
    .post('/api/assistant/providers/:id/chat', async (c) => {
      const { preset, saved } = await providerOf(c.req.param('id'));
      if (!saved) throw new ChatError(400, `${preset.label} is not connected.`);
      const masker = new Masker();
      const prompt = maskPrompt(readPrompt(readFields(await c.req.text())), (text) =>
        masker.text(text),
      );
      const signal = within(ANSWER_TIME_LIMIT, c.req.raw);
      const events = sourceOf(host, preset, saved).chat(saved.model, prompt, signal);
      c.header('content-type', 'application/x-ndjson');
      return stream(c, async (lines) => {
        for await (const event of withEnding(events, signal))
          await lines.writeln(JSON.stringify(event));
      });
    });
}
