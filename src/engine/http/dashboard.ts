import { randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { HTTPException } from 'hono/http-exception';
import type { SignIn } from '../../model/api';
import { KIB } from '../../model/units';
import { asObject, asString, tryParseJson } from '../../util/json';
import type { Access } from './access';

/** The only files that are served, so no request can name another. */
const ASSET_TYPES = new Map([
  ['webview.css', 'text/css; charset=utf-8'],
  ['webview.js', 'text/javascript; charset=utf-8'],
  ['dashboard.css', 'text/css; charset=utf-8'],
  ['codicon.ttf', 'font/ttf'],
  ['icon.svg', 'image/svg+xml'],
]);

const MAX_SIGN_IN_BYTES = 4 * KIB;

function policy(nonce: string): string {
  return [
    "default-src 'none'",
    `script-src 'nonce-${nonce}'`,
    `style-src 'self' 'nonce-${nonce}'`,
    "font-src 'self'",
    "img-src 'self' data:",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ].join('; ');
}

function page(nonce: string): string {
  return `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta property="csp-nonce" content="${nonce}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>Tracepane</title>
    <link rel="icon" href="/assets/icon.svg">
    <link rel="stylesheet" href="/assets/webview.css">
    <link rel="stylesheet" href="/assets/dashboard.css">
  </head>
  <body>
    <noscript>The dashboard needs JavaScript.</noscript>
    <script nonce="${nonce}" src="/assets/webview.js"></script>
  </body>
</html>`;
}

/** The page, its files and the way in. None needs a token, and none gives anything recorded. */
export function dashboardRoutes(access: Access): Hono {
  const routes = new Hono();

  routes.get('/', (c) => {
    const ticket = c.req.query('ticket');
    if (ticket === undefined) {
      const nonce = randomBytes(16).toString('base64url');
      return c.html(page(nonce), 200, { 'content-security-policy': policy(nonce) });
    }
    // A link checker's HEAD must not spend the ticket.
    if (c.req.method === 'GET' && access.redeem(ticket)) access.signIn(c, 'owner');
    // The browser keeps the fragment, which names the place.
    return c.redirect('/', 303);
  });

  routes.get('/assets/:name', async (c) => {
    const name = c.req.param('name');
    const type = ASSET_TYPES.get(name);
    if (type === undefined) return c.notFound();
    return c.body(await readFile(path.join(__dirname, name)), 200, { 'content-type': type });
  });

  routes.get('/api/sign-in', (c) => {
    const role = access.roleOf(c);
    return c.json({
      allowed: role !== null,
      signedIn: access.roleOfCookie(c) !== null,
      isOwner: role !== null && role !== 'guest',
    } satisfies SignIn);
  });

  routes.post('/api/sign-in', bodyLimit({ maxSize: MAX_SIGN_IN_BYTES }), async (c) => {
    const token = asString(asObject(tryParseJson(await c.req.text()))?.token) ?? '';
    const role = access.roleOfToken(token.trim());
    if (role === null) {
      throw new HTTPException(401, { message: 'That is not the access token.' });
    }
    access.signIn(c, role);
    return c.body(null, 204);
  });

  routes.delete('/api/sign-in', (c) => {
    access.signOut(c);
    return c.body(null, 204);
  });

  return routes;
}
