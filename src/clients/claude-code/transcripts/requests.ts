import { hash } from 'node:crypto';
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
  shape: JsonObject | null;
  /** Null where one of them was not found. */
  messages: JsonObject[] | null;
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
  private readonly learnt = new WeakSet<JsonObject>();

  addPart(key: Json | undefined, part: Json | undefined): void {
    if (typeof key === 'string' && !this.parts.get(key)) this.parts.set(key, asObject(part));
  }

  /** A message that the rows already show is named by its hash, and not written again. */
  addRequest(row: JsonObject, sentAt: EpochMs, shown: JsonObject[]): void {
    const keep = asNumber(row.keep) ?? 0;
    const kept = keep === 0 ? [] : this.get(row.base)?.messages?.slice(0, keep);
    const keys = asArray(row.tail).map((key) => asString(key) ?? '');
    if (keys.some((key) => !this.parts.has(key))) this.learn(shown);
    const tail = keys.map((key) => this.parts.get(key)).filter((part) => part !== undefined);
    for (const message of tail) this.learnt.add(message);
    const isWhole = kept?.length === keep && tail.length === keys.length;
    this.requests.set(asString(row.id) ?? '', {
      sentAt,
      shape: this.parts.get(asString(row.shapeHash) ?? '') ?? null,
      messages: isWhole ? [...kept, ...tail] : null,
      params: asObject(row.params) ?? {},
      markers: asArray(row.cacheControl),
    });
  }

  get(id: Json | undefined): LoggedRequest | undefined {
    return this.requests.get(asString(id) ?? '');
  }

  private learn(messages: JsonObject[]): void {
    for (const message of messages) {
      if (this.learnt.has(message)) continue;
      this.learnt.add(message);
      this.addPart(hashOf(message), message);
    }
  }
}

/** As the client names a message: the SHA-256 of its JSON with sorted keys. */
export function hashOf(message: JsonObject): string {
  const json = JSON.stringify(message, (_, value: Json) => {
    const members = Object.entries(asObject(value) ?? {});
    members.sort(([first], [second]) => (first < second ? -1 : 1));
    return members.length > 1 ? Object.fromEntries(members) : value;
  });
  return hash('sha256', json);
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
