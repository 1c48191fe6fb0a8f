import type { Prompt, Reply } from '../model/message';
import type { DialectName, Provider } from '../model/wire';
import { messageOf } from '../util/errors';
import { asString, type JsonObject } from '../util/json';
import * as all from './all';
import { unknownBlock } from './blocks';
import type { Asked, Dialect, ResponseBytes } from './dialect';
import { createMessage } from './prompt-parts';
import { readReply } from './reply';

export type { Asked, ResponseBytes } from './dialect';
export { readableBody } from './event-stream';
export { streamEvents } from './events';
export { createMessage } from './prompt-parts';
export { judged } from './reply';

const DIALECTS: Dialect[] = Object.values(all);

export function dialectNamed(name: DialectName): Dialect {
  const dialect = DIALECTS.find((each) => each.name === name);
  if (!dialect) throw new Error(`There is no dialect named ${name}.`);
  return dialect;
}

export interface Route {
  dialect: DialectName;
  /** False for counting tokens. */
  generation: boolean;
}

function pathOf(url: string): string {
  const [path = ''] = url.split(/[?#]/, 1);
  return path.replace(/%3a/gi, ':').replace(/%40/g, '@').replace(/\/$/, '');
}

/** The dialect of a call, by the ending of its path; null for plain HTTP. */
export function routeOf(method: string, url: string): Route | null {
  if (method.toUpperCase() !== 'POST') return null;
  const path = pathOf(url);
  for (const { name, generationPath, countingPath } of DIALECTS) {
    if (countingPath?.test(path)) return { dialect: name, generation: false };
    if (generationPath.test(path)) return { dialect: name, generation: true };
  }
  return null;
}

export function providerOf(dialect: DialectName): Provider {
  return dialectNamed(dialect).provider;
}

/** Never throws. Its messages and tools are shared between calls, and must not be changed. */
export function parsePrompt(dialect: DialectName, body: JsonObject, url: string): Prompt {
  try {
    return dialectNamed(dialect).parsePrompt(body, pathOf(url));
  } catch (error) {
    // JSON can nest deeper than the stack can follow.
    const reason = `The request could not be read: ${messageOf(error)}`;
    return {
      model: asString(body.model) ?? null,
      stream: body.stream === true,
      system: [],
      tools: [],
      messages: [createMessage('user', [unknownBlock(reason, 'unreadable')])],
      previousResponseId: null,
      conversationId: null,
      cacheMarkers: [],
      settings: {},
    };
  }
}

/** Never throws. A body that is cut short gives the reply so far. */
export function parseReply(dialect: DialectName, response: ResponseBytes, asked?: Asked): Reply {
  return readReply(dialectNamed(dialect), response, asked);
}
