import { createScanner } from 'jsonc-parser';
import { isStream, type Answer } from './answer';
import type { RuledCall } from './call';
import { rewriteEvents, rewriteWhole } from './events';

/** Where a whole reply or a chunk, a Messages event and a Responses event name their model. */
const PLACES = [['model'], ['message', 'model'], ['response', 'model']];
/** Codex warns when this header names another model than it asked for. */
const MODEL_HEADER = 'openai-model';

export const NAMED_IN_URL = 'Not applied: this request names its model in the URL.';

/** Sends a call to another model, and gives its reply the name that the client knows. */
export function changeModel(call: RuledCall, model: string): void {
  const asked = call.model ?? '';
  call.replaceBody(withStringAt(call.text ?? '', ['model'], model));
  if (call.route?.generation) answerAs(call, asked);
}

export function answerAs(call: RuledCall, model: string): void {
  function rename(json: string): string {
    if (!json.includes('"model"')) return json;
    return PLACES.reduce((text, path) => withStringAt(text, path, model), json);
  }

  call.alterations.push((answer): Answer => {
    if (answer.status !== 200) return answer;
    const { headers, body } = call.decoded(answer);
    return {
      ...answer,
      headers: headers.map(([name, value]) => {
        return [name, name.toLowerCase() === MODEL_HEADER ? encodeURI(model) : value];
      }),
      body: isStream(answer, call.wantsStream)
        ? rewriteEvents(body, { event: (event) => [{ ...event, data: rename(event.data) }] })
        : rewriteWhole(body, rename),
    };
  });
}

/**
 * Replaces the string at a path of keys, and leaves every other byte as it is: parsing and writing
 * again would round large numbers and reorder keys. It reads no further than that string.
 */
export function withStringAt(json: string, path: readonly string[], value: string): string {
  const scanner = createScanner(json, true);
  /** The latest key of each open object, and null for an array. */
  const keys: (string | null)[] = [];
  let previous = '';
  for (scanner.scan(); scanner.getTokenOffset() < json.length; scanner.scan()) {
    const offset = scanner.getTokenOffset();
    const token = json.charAt(offset);
    if (token === '{' || token === '[') keys.push(token === '{' ? '' : null);
    else if (token === '}' || token === ']') keys.pop();
    else if (token === '"' && keys.length > 0 && keys.at(-1) !== null) {
      if (previous !== ':') keys[keys.length - 1] = scanner.getTokenValue();
      else if (keys.length === path.length && keys.every((key, at) => key === path[at])) {
        return json.slice(0, offset) + JSON.stringify(value) + json.slice(scanner.getPosition());
      }
    }
    previous = token;
  }
  return json;
}
