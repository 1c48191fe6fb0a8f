import type { Json, JsonObject } from '../util/json';

export type Path = (string | number)[];

/** A format of settings, edited in place. Its texts have `\n` for line ends, and no BOM. */
export interface Format {
  name: string;
  empty: string;
  /** Throws where the client would not read the text. */
  parse(text: string): JsonObject;
  /** Changes the value at a path that exists. */
  replace(text: string, path: Path, value: Json): string;
  /** Adds a key or a list's last item, and whatever above it is missing. */
  insert(text: string, path: Path, value: Json): string;
  remove(text: string, path: Path): string;
}

export function splice(text: string, start: number, end: number, inserted = ''): string {
  return text.slice(0, start) + inserted + text.slice(end);
}

/** The value as it stands under the rest of a path. */
export function nested(path: Path, value: Json): Json {
  return path.reduceRight<Json>((inner, step) => {
    return typeof step === 'number' ? [inner] : { [step]: inner };
  }, value);
}
