import { readFileSync } from 'node:fs';
import path from 'node:path';
import { createApi } from '../../src/api/app';
import { createEngineApp } from '../../src/engine/http/routes';
import { ROOT } from './checkout';

/** Stands for every part that a route is given, since none is used until a request comes. */
const anything: never = new Proxy(() => undefined, {
  get: () => anything,
  apply: () => anything,
}) as never;

/** Every route that the main thread or the index serves, such as `GET /api/sessions/:id`. */
export function servedRoutes(): string[] {
  const { routes: main } = createEngineApp(anything);
  const index = createApi(anything, anything, anything).routes() as string[];
  const named = main
    .filter(({ method, path }) => method !== 'ALL' && !path.endsWith('*'))
    .map(({ method, path }) => `${method} ${path.replace(/\{.*?\}/g, '')}`);
  return [...new Set([...named, ...index])];
}

/** The table is types only, so its routes are read from its source. */
export function tabledRoutes(): string[] {
  const table = readFileSync(path.join(ROOT, 'src/api/routes.ts'), 'utf8');
  return [...table.matchAll(/^ {2}'([A-Z]+ \/.*?)':/gm)].map(([, route]) => route!);
}
