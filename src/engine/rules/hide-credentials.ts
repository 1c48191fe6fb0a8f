import type { RequestHead } from '../../model/wire';
import { credentialsInJson } from '../../recorder/masking/auth-fields';
import type { HiddenBody } from '../../rules';
import { credentialsInUrl } from '../../secrets/credentials';
import { credentialsInHeaders } from '../../secrets/headers';

/** A shorter value may well be an ordinary word of the conversation. */
const SHORTEST_REPEATED = 16;
const PLACEHOLDER = /<credential (\d+) hidden by Tracepane>/g;

export interface KnownSecrets {
  /** The engine's own keys and tokens. */
  secrets: string[];
  secretHeaders: string[];
}

function credentialsInHead({ url, headers }: RequestHead, secretHeaders: string[]): string[] {
  return credentialsInHeaders(headers, 'request', secretHeaders)
    .flat()
    .concat(credentialsInUrl(url))
    .flatMap(({ values }) => values);
}

/** Hides what the recorder would mask. Stars could not be undone, so each gets a placeholder. */
export function hideCredentials(head: RequestHead, json: string, known: KnownSecrets): HiddenBody {
  const hidden: string[] = [];
  const placeholderFor = (value: string) =>
    `<credential ${hidden.push(value)} hidden by Tracepane>`;

  const bytes = Buffer.from(json);
  const inFields = credentialsInJson(bytes);
  let text = '';
  let position = 0;
  for (const { start, end } of inFields.toSorted((first, second) => first.start - second.start)) {
    if (start < position) continue;
    text +=
      bytes.toString('utf8', position, start) + placeholderFor(bytes.toString('utf8', start, end));
    position = end;
  }
  text += bytes.toString('utf8', position);

  const inHead = credentialsInHead(head, known.secretHeaders);
  const repeated = [...inHead, ...known.secrets, ...inFields.flatMap(({ values }) => values)];
  for (const value of repeated.filter(({ length }) => length >= SHORTEST_REPEATED)) {
    text = text.replaceAll(JSON.stringify(value).slice(1, -1), placeholderFor);
  }
  return {
    text,
    restore: (edited) =>
      edited.replace(PLACEHOLDER, (all, number: string) => hidden[Number(number) - 1] ?? all),
  };
}
