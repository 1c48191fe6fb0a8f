import { existsSync } from 'node:fs';
import type { RequestListener } from 'node:http';
import { isAbsolute } from 'node:path';
import { getRequestListener, type HttpBindings } from '@hono/node-server';
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import { Hono, type Context } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { except } from 'hono/combine';
import { HTTPException } from 'hono/http-exception';
import * as z from 'zod';
import type { HistoryApi } from '../../api/handler';
import { FILE_PATHS, serveHistory } from '../../api/http';
import { validate } from '../../api/parameters';
import type { ChatHost } from '../../assistant/models/host';
import { chatRoutes } from '../../assistant/models/routes';
import type { Health } from '../../attach/control';
import { proofOf } from '../../attach/proof';
import { ConfigError } from '../../config/error';
import type { Status } from '../../model/api';
import { CODE_PATH } from '../../model/code';
import type { Logger } from '../../model/logger';
import type { NetworkSettings } from '../../model/origin';
import type { ImportResult } from '../../model/transfer';
import { MIB } from '../../model/units';
import type { PriceUpdate } from '../../model/usage';
import { VERSION } from '../../model/version';
import type { Rules } from '../../rules';
import { messageOf } from '../../util/errors';
import { tryParseJson } from '../../util/json';
import { networkSchema } from '../origins/records';
import type { OriginRegistry } from '../origins/registry';
import { CONTINUE_ROUTE, ruleRoutes } from '../rules/routes';
import type { Access } from './access';
import { dashboardRoutes } from './dashboard';
import type { EventHub } from './event-hub';
import { originRoutes } from './origin-routes';
import { settingsRoutes, type SettingsHost } from './settings-routes';

/** The largest body is a registration with a whole bundle of certificates. */
const MAX_BODY_BYTES = 4 * MIB;

/** Prompts stay out of caches, and out of other sites' pages. */
const PRIVATE_HEADERS = new Map([
  ['cache-control', 'no-store'],
  ['cross-origin-resource-policy', 'same-origin'],
  ['referrer-policy', 'same-origin'],
  ['x-content-type-options', 'nosniff'],
]);

export interface RouteOptions extends SettingsHost {
  apiToken: string;
  access: Access;
  readOnly: boolean;
  ready: Promise<void>;
  events: EventHub;
  origins: OriginRegistry;
  rules: Rules;
  chat: ChatHost;
  logger: Logger;
  status(): Status;
  /** Serves every route that is not the main thread's own. */
  history: HistoryApi;
  /** A window or a launch is about to register. */
  onRegistration(): Promise<void>;
  updatePrices(network: NetworkSettings): Promise<PriceUpdate>;
  importTranscripts(path: string): Promise<ImportResult>;
  isLeaving(): boolean;
  stop(): Promise<void>;
  /** Begins to hand over, if an engine of that version should replace this one. */
  handOver(version: string): void;
}

type App = Hono<{ Bindings: HttpBindings }>;

/** These steer where calls go, make the engine connect somewhere or read a file, or end it. */
const OWNERS_ROUTES = /^\/api\/(windows|launches|rules|prices|transcripts|engine)(\/|$)/;
const SETTINGS_ROUTE = /^\/api\/settings(\/|$)/;
const READS = ['GET', 'HEAD'];

function admit(c: Context, { access, readOnly }: RouteOptions): void {
  const role = access.roleOf(c);
  if (role === null) {
    const message =
      'X-Tracepane-Token must hold the access token, or the apiToken from engine.json.';
    throw new HTTPException(401, { message });
  }
  const { method, path } = c.req;
  if (role !== 'owner' && (OWNERS_ROUTES.test(path) || c.req.query('window') !== undefined)) {
    throw new HTTPException(403, { message: 'This route needs the apiToken from engine.json.' });
  }
  if (role === 'guest' && SETTINGS_ROUTE.test(path)) {
    const message = "Only the engine's owner may change settings. Sign in with: tracepane open";
    throw new HTTPException(403, { message });
  }
  if (role === 'guest' && path.startsWith(CODE_PATH)) {
    const message = "Only the engine's owner may look at the files and commits of its machine.";
    throw new HTTPException(403, { message });
  }
  const isRead = READS.includes(method) || path.startsWith(CODE_PATH);
  if (readOnly && !isRead && path !== '/api/engine/stop') {
    throw new HTTPException(403, { message: 'This Tracepane is read-only.' });
  }
}

function addHeaders(app: App): void {
  app.use((c, next) => {
    c.env.outgoing.setHeaders(PRIVATE_HEADERS);
    return next();
  });
}

function addGuards(app: App, options: RouteOptions): void {
  app.use('/api/*', async (c: Context, next) => {
    admit(c, options);
    await options.ready;
    if (options.isLeaving()) throw new HTTPException(503, { message: 'The engine is stopping.' });
    await next();
  });

  const onError = () => {
    throw new HTTPException(413, { message: `The body is over ${MAX_BODY_BYTES / MIB} MiB.` });
  };
  const limit = bodyLimit({ maxSize: MAX_BODY_BYTES, onError });
  // A file flows on to the index worker, which has limits of its own.
  app.on(['PUT', 'POST', 'PATCH'], '/api/*', except([CONTINUE_ROUTE, ...FILE_PATHS], limit));
}

function addErrors(app: App, logger: Logger): void {
  app.notFound((c) => c.json({ error: 'No such route.' }, 404));
  app.onError((error, c) => {
    if (error instanceof HTTPException) return c.json({ error: error.message }, error.status);
    if (error instanceof ConfigError) return c.json({ error: error.message }, 400);
    logger.error(`A request to the API failed: ${messageOf(error)}`);
    return c.json({ error: messageOf(error) }, 500);
  });
}

export function createEngineApp(options: RouteOptions): App {
  const app: App = new Hono();
  addHeaders(app);
  app.route('/', dashboardRoutes(options.access));
  addGuards(app, options);
  addErrors(app, options.logger);

  app.get('/health', (c) => {
    const nonce = c.req.query('nonce');
    const port = c.env.incoming.socket.localPort ?? 0;
    const proof = nonce === undefined ? undefined : proofOf(options.apiToken, port, nonce);
    return c.json({ status: 'ok', version: VERSION, proof } satisfies Health);
  });

  app.get('/api/status', (c) => c.json(options.status()));

  app.get('/api/events', (c) => {
    options.events.open(c.env.outgoing, c.req.query('window'));
    return RESPONSE_ALREADY_SENT;
  });

  app.post('/api/engine/stop', async (c) => {
    await options.stop();
    return c.body(null, 204, { connection: 'close' });
  });

  app.post('/api/engine/handover', (c) => {
    options.handOver(c.req.query('to') ?? VERSION);
    return c.body(null, 202);
  });

  app.post('/api/transcripts/import', async (c) => {
    const there = z
      .string()
      .refine((it) => isAbsolute(it) && existsSync(it), 'must be an absolute path that exists');
    const { path } = validate(z.object({ path: there }), tryParseJson(await c.req.text()) ?? {});
    const result = await options.importTranscripts(path);
    const { addedCalls, knownCalls, refusedCalls = 0, deletedCalls = 0 } = result;
    if (addedCalls + knownCalls + refusedCalls + deletedCalls > 0) return c.json(result);
    const cause = 'it holds no call of Claude Code, Codex, Gemini CLI or OpenCode';
    throw new HTTPException(400, { message: `Cannot import ${path}: ${cause}.` });
  });

  app.post('/api/prices/update', async (c) => {
    const body = tryParseJson(await c.req.text()) ?? {};
    const { network } = validate(z.object({ network: networkSchema.default({}) }), body);
    return c.json(await options.updatePrices(network));
  });

  app.route(
    '/api',
    originRoutes(options.origins, () => options.onRegistration()),
  );
  app.route('/api/settings', settingsRoutes(options));
  app.route('/api/rules', ruleRoutes(options.rules));
  app.route('/', chatRoutes(options.chat));
  let history: Hono | undefined;
  app.all('/api/*', async (c) => {
    history ??= await serveHistory(options.history);
    return history.fetch(c.req.raw);
  });
  return app;
}

export function createApiListener(options: RouteOptions): RequestListener {
  const listener = getRequestListener(createEngineApp(options).fetch);
  return (request, response) => void listener(request, response);
}
