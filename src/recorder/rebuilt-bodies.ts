import { digestOf } from '../journal/writer';
import type { Json, JsonObject } from '../util/json';
import { credentialsInJson } from './masking/auth-fields';
import { maskSpans, type Secrets } from './masking/secrets';
import type { MaskedPiece } from './piece-cache';

/** A transcript has no header that shows the client's key, so providers' keys go by their shape. */
const PROVIDER_KEY = /sk-(?:ant|proj|svcacct|or)-[\w-]{20,}|AIza[\w-]{35}/g;

interface Made {
  piece: MaskedPiece;
  /** The generation of secrets that it was searched for. */
  generation: number;
}

/**
 * Makes the masked pieces of a body that a reader gives as an object, cut as `splitBody` would cut
 * it. An element that earlier bodies had too costs one look-up.
 */
export class RebuiltBodies {
  private readonly firsts = new WeakMap<object, Made>();
  private readonly others = new WeakMap<object, Made>();

  constructor(private readonly secrets: Secrets) {}

  piecesOf(body: JsonObject): MaskedPiece[] {
    const made: Made[] = [];
    for (const [name, value] of Object.entries(body)) {
      if (value === undefined) continue;
      const member = `${made.length === 0 ? '{' : ','}${JSON.stringify(name)}:`;
      if (Array.isArray(value)) {
        made.push(this.make(`${member}[`));
        for (const [at, element] of value.entries()) made.push(this.element(element, at === 0));
        made.push(this.make(']'));
      } else {
        made.push(this.make(member + JSON.stringify(value)));
      }
    }
    made.push(this.make(made.length === 0 ? '{}' : '}'));
    return made.map((each) => this.current(each));
  }

  masked(json: string): Buffer {
    for (const [key] of json.matchAll(PROVIDER_KEY)) this.secrets.learn(key);
    const bytes = Buffer.from(json);
    const credentials = credentialsInJson(bytes);
    this.secrets.learnAll(credentials);
    return maskSpans(bytes, [...credentials, ...this.secrets.find(bytes)]);
  }

  private element(value: Json, isFirst: boolean): Made {
    const known = isFirst ? this.firsts : this.others;
    const isShared = typeof value === 'object' && value !== null;
    let made = isShared ? known.get(value) : undefined;
    if (!made) {
      made = this.make((isFirst ? '' : ',') + JSON.stringify(value));
      if (isShared) known.set(value, made);
    }
    return made;
  }

  private make(json: string): Made {
    const bytes = this.masked(json);
    return { piece: { bytes, digest: digestOf(bytes) }, generation: this.secrets.generation };
  }

  private current(made: Made): MaskedPiece {
    if (made.generation === this.secrets.generation) return made.piece;
    made.generation = this.secrets.generation;
    const spans = this.secrets.find(made.piece.bytes);
    if (spans.length > 0) {
      const bytes = maskSpans(Buffer.from(made.piece.bytes), spans);
      made.piece = { bytes, digest: digestOf(bytes) };
    }
    return made.piece;
  }
}
