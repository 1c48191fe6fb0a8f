import { createScanner } from 'jsonc-parser';
import { MAX_NESTING } from '../../journal/split';
import { credentialIn, credentialsInUrl, type Credential } from '../../secrets/credentials';

// Field names are compared in lower case, without `_` and `-`.
const AUTH_FIELD =
  /(authorization|apikey|apikeystring|password|connectionstring|secretaccesskey|(authorization|access|refresh|auth|bearer|session|api)token|(client|api)secret)$|^idtoken$/;
/** Objects whose `key` or `value` is a credential. */
const AUTH_OBJECT = /^(auth|authentication|clientsecret|domainsecrets)$/;
const AUTH_OBJECT_FIELD = /^(key|value|token|secret)$/;
const HEADERS = /^(extra|default|custom|http)?headers$/;
const PLAIN_HEADER = /^(accept.*|contenttype|useragent|.*version|.*beta)$/;
/** The conversation and the schemas of tools are stored as they are, whatever their fields' names. */
const VERBATIM =
  /^(content|contentblock|delta|parts?|input|output|args|arguments|action|annotations?|results|properties|patternproperties|\$defs|definitions|default|(input)?examples?)$/;

/**
 * Passes every text that the rules above could match, and few others. It looks back from the end
 * of each name, which is several times faster than trying the words at every position.
 */
const WORTH_SCANNING =
  /"\s*:(?:(?<=(?:key|token|secrets?|password|string|auth|authorization|authentication|headers)"\s*:)|(?<=url"\s*:)\s*"[^"?@]{0,2000}[?@])/i;

/** The credentials in the auth fields of JSON, which may be a part of a document or a stream of them. */
export function credentialsInJson(bytes: Buffer): Credential[] {
  // In Latin-1 an offset in the text is an offset in the bytes.
  const text = bytes.toString('latin1');
  if (!WORTH_SCANNING.test(text)) return [];
  const credentials: Credential[] = [];
  for (const field of stringFields(text)) {
    for (const { start, end, values } of credentialsInField(field)) {
      const unescaped = values.map((value) => value.replaceAll('\\/', '/'));
      credentials.push({ start: field.start + start, end: field.start + end, values: unescaped });
    }
  }
  return credentials;
}

interface Field {
  parent: string;
  name: string;
  /** As written, without its quotes. */
  value: string;
  start: number;
}

function credentialsInField({ parent, name, value }: Field): Credential[] {
  const isCredential =
    AUTH_FIELD.test(name) ||
    (HEADERS.test(parent) && !PLAIN_HEADER.test(name)) ||
    (AUTH_OBJECT.test(parent) && AUTH_OBJECT_FIELD.test(name));
  if (isCredential) return [credentialIn(value)];
  return name.endsWith('url') && !value.startsWith('data:') ? credentialsInUrl(value) : [];
}

/** The members with a string value, outside the verbatim parts. */
function* stringFields(text: string): Generator<Field> {
  const scanner = createScanner(text, true);
  const nesting = new Nesting();
  let lastString = '';
  let name: string | null = null;
  for (scanner.scan(); scanner.getTokenOffset() < text.length; scanner.scan()) {
    const start = scanner.getTokenOffset();
    const token = text[start];
    if (token === '{' || token === '[') nesting.enter(name);
    if (token === '}' || token === ']') nesting.leave();
    if (token === '"' && name !== null && nesting.parent !== undefined) {
      const quoted = text.slice(start + 1, start + scanner.getTokenLength());
      yield { parent: nesting.parent, name, value: quoted.replace(/"$/, ''), start: start + 1 };
    }
    name = token === ':' ? lastString.toLowerCase().replace(/[-_]/g, '') : null;
    lastString = token === '"' ? scanner.getTokenValue() : '';
  }
}

/** The name of the field that the scan is inside of. */
class Nesting {
  private readonly names = [''];
  /** How deep the scan is in a verbatim part. */
  private verbatimDepth = 0;

  /** Undefined in a verbatim part. */
  get parent(): string | undefined {
    return this.verbatimDepth === 0 ? this.names.at(-1) : undefined;
  }

  /** An element of an array has no name, and takes the array's. */
  enter(name: string | null): void {
    const { parent } = this;
    const isVerbatim = this.names.length > MAX_NESTING || (name !== null && VERBATIM.test(name));
    if (parent === undefined || isVerbatim) this.verbatimDepth++;
    else this.names.push(name ?? parent);
  }

  leave(): void {
    if (this.verbatimDepth > 0) this.verbatimDepth--;
    else if (this.names.length > 1) this.names.pop();
  }
}
