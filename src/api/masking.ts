// With `mask=true`, a route answers without the conversation's secrets. That is how the MCP server
// and the assistant ask, since their answers go to a model.

import type { Context, MiddlewareHandler } from 'hono';
import * as z from 'zod';
import { findCall, type History } from '../history/queries/history';
import { secretsOf } from '../history/queries/secrets';
import { Masker } from '../secrets/masker';
import { queryOf } from './parameters';

declare module 'hono' {
  interface ContextVariableMap {
    /** For a route that cuts a text short, or answers with anything but JSON. */
    masker: Masker;
  }
}

const maskParameter = z.object({ mask: z.stringbool().default(false) });
const SUBJECT = /^\/api\/(sessions|calls)\/([^/]+)/;

export function masking(history: History): MiddlewareHandler {
  return async (c, next) => {
    const masker = new Masker(queryOf(c, maskParameter).mask);
    c.set('masker', masker);
    const sessionId = masker.isOn && sessionAsked(history, c);
    if (sessionId) masker.know(await secretsOf(history, sessionId, c.req.raw.signal));
    await next();
    if (masker.isOn && c.res.headers.get('content-type')?.startsWith('application/json')) {
      c.res = new Response(masker.text(await c.res.text()), c.res);
    }
  };
}

function sessionAsked(history: History, c: Context): string | undefined {
  const [, kind, id] = SUBJECT.exec(c.req.path) ?? [];
  return kind === 'calls' ? findCall(history, id ?? null)?.sessionId : id;
}
