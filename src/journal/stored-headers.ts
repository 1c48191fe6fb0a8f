import {
  credentialsInHeaders,
  isIdentity,
  withoutCredentials,
  type Side,
} from '../secrets/headers';
import { asArray, asObject, type Json, type JsonObject } from '../util/json';

/**
 * Masks the headers of a record, in place, and says whether any changed. A journal is never
 * rewritten, so this is how a credential that an earlier release did not know stays out of sight.
 */
export function maskStoredHeaders(record: JsonObject): boolean {
  const request = asObject(record.request);
  const changed = [
    maskHeaders(request, 'request'),
    maskHeaders(asObject(request?.forwarded), 'request'),
    maskHeaders(asObject(record.head), 'response'),
  ];
  return changed.includes(true);
}

function maskHeaders(head: JsonObject | undefined, side: Side): boolean {
  const headers = asArray(head?.headers).filter(isHeader);
  const found = credentialsInHeaders(headers, side);
  let hasChanged = false;
  for (const [index, header] of headers.entries()) {
    const masked = withoutCredentials(header[1], found[index] ?? []);
    if (masked === header[1] || isIdentity(header)) continue;
    header[1] = masked;
    hasChanged = true;
  }
  return hasChanged;
}

function isHeader(value: Json): value is [string, string] {
  return Array.isArray(value) && typeof value[0] === 'string' && typeof value[1] === 'string';
}
