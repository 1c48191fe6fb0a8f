import { LRUCache } from 'lru-cache';
import type { EpochMs } from '../../../model/units';
import { asArray, asNumber, asObject, asString } from '../../../util/json';
import type { Json, JsonObject } from '../../../util/json';
import { sizeOf } from './history';

/** A request builds on one of the last few. */
const KEPT_REQUESTS = 20;
const KEPT_CHARACTERS = 32_000_000;

export interface LoggedRequest {
  sentAt: EpochMs;
  /** The system prompt and the tools. */
  shape: JsonObject;
  messages: JsonObject[];
  params: JsonObject;
  markers: Json[];
}

/** The requests that newer versions write beside the conversation, each part of them once. */
export class RequestLog {
  private readonly parts = new LRUCache<string, JsonObject>({
    maxSize: KEPT_CHARACTERS,
    sizeCalculation: (part) => sizeOf(part) + 1,
  });
  private readonly requests = new LRUCache<string, LoggedRequest>({ max: KEPT_REQUESTS });

  addPart(hash: Json | undefined, part: Json | undefined): void {
    const key = String(hash);
    if (!this.parts.get(key)) this.parts.set(key, asObject(part));
  }

  /** One that lacks a part is left out, and its call is rebuilt from the conversation. */
  addRequest(row: JsonObject, sentAt: EpochMs): void {
    const keep = asNumber(row.keep) ?? 0;
    const messages = this.get(row.base)?.messages.slice(0, keep) ?? [];
    const shape = this.parts.get(String(row.shapeHash));
    if (!shape || messages.length !== keep) return;
    for (const hash of asArray(row.tail)) {
      const message = this.parts.get(String(hash));
      if (!message) return;
      messages.push(message);
    }
    const params = asObject(row.params) ?? {};
    const markers = asArray(row.cacheControl);
    this.requests.set(String(row.id), { sentAt, shape, messages, params, markers });
  }

  get(id: Json | undefined): LoggedRequest | undefined {
    return this.requests.get(asString(id) ?? '');
  }
}

export function bodyOf({ shape, messages, params, markers }: LoggedRequest): JsonObject {
  let body: Json = { ...params, ...shape, messages };
  for (const marker of markers) {
    const { path, value } = asObject(marker) ?? {};
    body = withMarker(body, asArray(path), value);
  }
  return asObject(body) ?? {};
}

/** Copies only what lies on the path, since other requests share the rest. */
function withMarker(value: Json, [step, ...rest]: Json[], marker: Json | undefined): Json {
  if (Array.isArray(value)) {
    const element = typeof step === 'number' ? value[step] : undefined;
    return element === undefined
      ? value
      : value.with(Number(step), withMarker(element, rest, marker));
  }
  const object = asObject(value);
  if (!object) return value;
  if (typeof step !== 'string') return { ...object, cache_control: marker };
  const member = object[step];
  return member === undefined ? object : { ...object, [step]: withMarker(member, rest, marker) };
}
