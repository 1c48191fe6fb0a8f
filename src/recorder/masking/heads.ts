import { journalIdOf } from '../../journal/files';
import type { ForwardedHead, HeaderList, RequestHead } from '../../model/wire';
import { credentialsInUrl, type Credential } from '../../secrets/credentials';
import {
  credentialsInHeaders,
  isIdentity,
  withoutCredentials,
  type Side,
} from '../../secrets/headers';
import type { Secrets } from './secrets';

/** Masks URLs and headers, and teaches `secrets` the credentials in them. */
export class HeadMasker {
  private readonly secretHeaders: string[];

  constructor(
    private readonly secrets: Secrets,
    secretHeaders: readonly string[],
  ) {
    this.secretHeaders = secretHeaders.map((name) => name.trim().toLowerCase());
  }

  /** Comes before the body is masked, which comes before `request`: each may repeat the other's keys. */
  learn(head: RequestHead): void {
    for (const { url, headers } of head.forwarded ? [head, head.forwarded] : [head]) {
      this.secrets.learnAll(credentialsInUrl(url));
      this.secrets.learnAll(credentialsInHeaders(headers, 'request', this.secretHeaders).flat());
    }
  }

  request(head: RequestHead): RequestHead {
    const marks = head.marks?.map((mark) => ({ ...mark, note: this.text(mark.note) }));
    return { ...this.head(head), marks, forwarded: head.forwarded && this.head(head.forwarded) };
  }

  headers(headers: HeaderList, side: Side = 'response'): HeaderList {
    const found = credentialsInHeaders(headers, side, this.secretHeaders);
    this.secrets.learnAll(found.flat());
    return headers.map((header, index) => {
      const [name, value] = header;
      const masked = this.mask(value, found[index] ?? []);
      if (masked === value) return header;
      // Stars would make all threads one, so an identity gets a stand-in of its own.
      return [name, isIdentity(header) ? `masked-${journalIdOf(value.trim())}` : masked];
    });
  }

  /** For a message that may quote a URL. */
  text(text: string): string {
    const masked = text.replace(/\b(https?|wss?):\/\/\S+/gi, (url) =>
      this.mask(url, credentialsInUrl(url)),
    );
    return this.secrets.maskText(masked);
  }

  private head<Head extends RequestHead | ForwardedHead>(head: Head): Head {
    const url = this.mask(head.url, credentialsInUrl(head.url));
    return { ...head, url, headers: this.headers(head.headers, 'request') };
  }

  private mask(text: string, credentials: readonly Credential[]): string {
    return this.secrets.maskText(withoutCredentials(text, credentials));
  }
}
