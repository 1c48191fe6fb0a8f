import { createHmac } from 'node:crypto';
import type { Context } from 'hono';
import { deleteCookie, getCookie, setCookie } from 'hono/cookie';
import { expiryOf, makePass } from '../../attach/pass';
import { TOKEN_HEADER } from '../../model/api';
import { DAY, type EpochMs, SECOND } from '../../model/units';
import { isSameSecret } from './guards';

/**
 * The owner can read `engine.json`, and a guest has the access token. A browser that the owner
 * signed in may do what a guest may, and change settings.
 */
export type Role = 'owner' | 'owners-browser' | 'guest';

export interface AccessOptions {
  apiToken: string;
  accessToken: string | undefined;
  /** Everyone is a guest. */
  isPublic: boolean;
}

const COOKIE_LIFETIME = 30 * DAY;
/** Under this path a browser never sends the cookie to the relay, which would forward it. */
const COOKIE_PATH = '/api';

/** Says who sent a request, and signs browsers in and out. */
export class Access {
  /** A change of either token signs every browser out. */
  private readonly cookieSecret: string;
  /** Cookies ignore ports, so each engine on a host needs a name of its own. */
  private readonly cookieName: string;
  private readonly usedTickets = new Map<string, EpochMs>();

  constructor(private readonly options: AccessOptions) {
    this.cookieSecret = `${options.apiToken} ${options.accessToken ?? ''}`;
    const mark = createHmac('sha256', options.apiToken).update('cookie name').digest('hex');
    this.cookieName = `tracepane-${mark.slice(0, 8)}`;
  }

  roleOf(c: Context): Role | null {
    const role = this.roleOfToken(c.req.header(TOKEN_HEADER) ?? '');
    return role ?? this.roleOfCookie(c) ?? (this.options.isPublic ? 'guest' : null);
  }

  roleOfToken(token: string): Role | null {
    const { apiToken, accessToken } = this.options;
    if (isSameSecret(token, apiToken)) return 'owner';
    return accessToken !== undefined && isSameSecret(token, accessToken) ? 'guest' : null;
  }

  /** True once for each genuine ticket, so a link that stays in a log or a history is spent. */
  redeem(ticket: string): boolean {
    const expiresAt = expiryOf('ticket', this.options.apiToken, ticket);
    if (expiresAt === null || this.usedTickets.has(ticket)) return false;
    for (const [used, expiry] of this.usedTickets) {
      if (expiry <= Date.now()) this.usedTickets.delete(used);
    }
    this.usedTickets.set(ticket, expiresAt);
    return true;
  }

  signIn(c: Context, role: Role): void {
    const kind = role === 'guest' ? 'cookie' : 'owners-cookie';
    const pass = makePass(kind, this.cookieSecret, Date.now() + COOKIE_LIFETIME);
    const isHttps = c.req.header('origin')?.startsWith('https:');
    setCookie(c, this.cookieName, pass, {
      path: COOKIE_PATH,
      httpOnly: true,
      sameSite: 'Strict',
      secure: isHttps ?? c.req.header('x-forwarded-proto') === 'https',
      maxAge: COOKIE_LIFETIME / SECOND,
    });
  }

  signOut(c: Context): void {
    deleteCookie(c, this.cookieName, { path: COOKIE_PATH });
  }

  roleOfCookie(c: Context): Role | null {
    // To SameSite, a page on another port of this host is the same site.
    if (c.req.header('sec-fetch-site') === 'same-site') return null;
    const pass = getCookie(c, this.cookieName) ?? '';
    if (expiryOf('owners-cookie', this.cookieSecret, pass) !== null) return 'owners-browser';
    return expiryOf('cookie', this.cookieSecret, pass) === null ? null : 'guest';
  }
}
