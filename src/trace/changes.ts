import { isHeldByServer } from '../facts/lineage';
import type { CallDetail } from '../model/api';
import type { Prompt } from '../model/message';
import type { JsonObject } from '../util/json';

/** Fields that name the call or its place in a thread, and so differ every time. */
const PER_CALL_SETTINGS = [
  'client_metadata',
  'diagnostics',
  'metadata',
  'previous_response_id',
  'safeguards',
  'thread',
  'type',
];

export function lastingSettings({ settings }: Prompt): JsonObject {
  const lasting = Object.entries(settings).filter(([name]) => !PER_CALL_SETTINGS.includes(name));
  return Object.fromEntries(lasting.sort(([first], [second]) => first.localeCompare(second)));
}

function startsWith(list: { hash: string }[], start: { hash: string }[]): boolean {
  return start.every(({ hash }, at) => list[at]?.hash === hash);
}

function isSame(first: { hash: string }[], second: { hash: string }[]): boolean {
  return first.length === second.length && startsWith(first, second);
}

/** What differs between two requests, other than messages added at the end. */
export function changesBetween(before: Prompt, after: Prompt): CallDetail['changed'] {
  const changed: CallDetail['changed'] = before.model === after.model ? [] : ['model'];
  // The server holds what such a request leaves out.
  if (isHeldByServer(before) || isHeldByServer(after)) return changed;
  if (!isSame(before.system, after.system)) changed.push('system');
  if (!isSame(before.tools, after.tools)) changed.push('tools');
  if (JSON.stringify(lastingSettings(before)) !== JSON.stringify(lastingSettings(after))) {
    changed.push('settings');
  }
  if (!startsWith(after.messages, before.messages)) changed.push('history');
  return changed;
}
