import type { Upstreams } from '../../model/origin';
import { SECRET_STORAGE, type UpstreamOptions } from '../../model/rules';
import { headerValue } from '../../model/wire';
import { Refusal } from '../../relay/refusal';
import { isPlainPath } from '../../relay/target/plain';
import { upstreamName, urlOf } from '../../relay/target/resolve';
import { refusalAnswer, withHeader, type Answer } from '../answer';
import type { RuledCall } from '../call';
import type { Rule, RuleSources } from '../rule';
import { replaceKey } from './replace-key';
import { withRetries } from './retries';

/** What a header's value may hold. */
const KEY = /^[!-~]+$/;

interface Match extends UpstreamOptions {
  /** Its key in the settings. */
  id: string;
  baseUrl: string;
}

/** A base URL in one spelling, with no password and one slash at its end. */
function normalised(baseUrl: string): string {
  const url = new URL(baseUrl);
  return `${url.origin}${url.pathname.replace(/\/+$/, '')}/`;
}

/** A configured key, a default `anthropic-version` and retries, for the calls to one upstream. */
export class UpstreamOptionsRule implements Rule {
  readonly name = 'upstreams';
  /** By the base URL that each was entered for, so a key does not follow a changed setting. */
  #storedKeys = new Map<string, string>();

  constructor(private readonly sources: RuleSources) {}

  get isOn(): boolean {
    const options = Object.values(this.sources.settings().upstreams);
    return options.some((each) => Object.values(each).some(Boolean));
  }

  /** The keys of the editor's SecretStorage, which are kept in memory only. */
  setStoredKeys(keys: Record<string, string>): void {
    this.#storedKeys = new Map(Object.entries(keys).map(([url, key]) => [normalised(url), key]));
  }

  apply(call: RuledCall): Answer | undefined {
    const match = this.#matchOf(call);
    if (!match) return undefined;
    const { anthropicVersion, retries = 0 } = match;
    const refusal = this.#applyKey(call, match);
    if (refusal) return refusal;

    const lacksVersion = headerValue(call.headers, 'anthropic-version') === undefined;
    if (anthropicVersion !== undefined && call.target.provider === 'anthropic' && lacksVersion) {
      call.headers = withHeader(call.headers, 'anthropic-version', anthropicVersion);
      call.mark(this.name, `Added anthropic-version ${anthropicVersion}.`);
    }
    if (retries > 0) {
      const { exchange } = call;
      call.exchange = (send) => exchange(() => withRetries(call, retries, send));
    }
    return undefined;
  }

  /** A name stands for the engine's or the window's upstream, never for what a terminal exported. */
  #matchOf(call: RuledCall): Match | undefined {
    const name = upstreamName(call.target.provider, call.headers);
    const window = this.sources.windowOf(call.head.origin?.id);
    const named = [this.sources.upstreams(), window?.upstreams].flatMap(
      (each?: Upstreams) => each?.[name] ?? [],
    );
    const url = new URL(urlOf(call.target));
    const place = `${url.origin}${url.pathname}/`;

    const matches = Object.entries(this.sources.settings().upstreams).flatMap(([id, options]) => {
      const baseUrls = id === name ? named : [id].filter((each) => URL.canParse(each));
      return baseUrls.map((baseUrl) => ({ ...options, id, baseUrl: normalised(baseUrl) }));
    });
    return matches
      .filter(({ baseUrl }) => place.startsWith(baseUrl))
      .sort((first, second) => second.baseUrl.length - first.baseUrl.length)[0];
  }

  /** Without the key the call is refused: the client's own would bill another account. */
  #applyKey(call: RuledCall, { id, baseUrl, apiKeyFrom }: Match): Answer | undefined {
    if (apiKeyFrom === undefined) return undefined;
    if (!hasCaptureKey(call)) {
      call.mark(this.name, 'No key was added: the base URL has no capture key.');
      return undefined;
    }
    const variable = apiKeyFrom === SECRET_STORAGE ? null : apiKeyFrom.slice('env:'.length);
    const found = variable === null ? this.#storedKeys.get(baseUrl) : this.sources.env[variable];
    const key = found?.trim() ?? '';
    if (KEY.test(key)) {
      replaceKey(call, key);
      call.mark(this.name, `Sent with the key from ${variable ?? 'SecretStorage'}.`);
      return undefined;
    }

    call.mark(this.name, 'Refused: the configured key is missing.');
    if (variable !== null) {
      return call.halt(
        `The key for ${id} is missing: the engine has no valid ${variable} variable.`,
      );
    }
    // Clients retry a 503, which gives a window time to reach an engine that has just started.
    const message = `No window has supplied a key for ${baseUrl}. Run "Tracepane: Set API Key".`;
    return refusalAnswer(new Refusal(503, call.head.provider, message));
  }
}

/** Any program on the machine can use a plain path, so that never gains a key. */
function hasCaptureKey({ accepted }: RuledCall): boolean {
  return !isPlainPath(accepted.request.url ?? '');
}
