import { readFileSync, statSync } from 'node:fs';
import { extname } from 'node:path';
import { CannotFix, type Edit, type Setting } from '../clients/fixer';
import { asArray, asObject, isSameJson, type Json } from '../util/json';
import type { Format, Path } from './format';
import { frontMatter } from './front-matter';
import { json } from './json';
import { toml } from './toml';

const FORMATS: Record<string, Format> = { '.toml': toml, '.md': frontMatter };
const BOM = '\uFEFF';

/** A file's whole text, or null where there is no file. */
export type Content = string | null;

interface MadeSetting extends Setting {
  previous?: Json;
  /** How many steps of its key were there before. */
  depth: number;
}

/** What it takes to undo an edit. It holds nothing else of the file, which may have keys in it. */
export interface MadeEdit extends Edit {
  settings: MadeSetting[];
  isNewFile: boolean;
}

/** Exactly as it is saved, so that writing it back changes nothing else. */
export function readContent(file: string): Content {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats) return null;
  if (!stats.isFile()) throw new CannotFix(`${file} is not an ordinary file.`);
  const bytes = readFileSync(file);
  const text = bytes.toString();
  if (!bytes.equals(Buffer.from(text))) throw new CannotFix(`${file} is not saved as UTF-8.`);
  return text;
}

function valueAt(root: Json | undefined, path: Path): Json | undefined {
  return path.reduce((parent, step) => {
    return typeof step === 'number' ? asArray(parent)[step] : asObject(parent)?.[step];
  }, root);
}

/** A file of settings while it is being changed. */
class Draft {
  private readonly format: Format;
  private readonly blank: string;
  private text: string;

  constructor(
    private readonly edit: Edit,
    private readonly original: Content,
  ) {
    this.format = FORMATS[extname(edit.file)] ?? json;
    this.blank = edit.template ?? this.format.empty;
    const text = original?.replace(BOM, '') ?? '';
    this.text = this.hasCrlf ? text.replaceAll('\r\n', '\n') : text;
    if (this.text.trim() === '') this.text = this.blank;
    try {
      this.format.parse(this.text);
    } catch {
      throw new CannotFix(`${edit.file} is not valid ${this.format.name}. Correct it first.`);
    }
  }

  /** A file with both kinds of line end is edited as it is. */
  private get hasCrlf(): boolean {
    return !!this.original?.includes('\r\n') && !/(?<!\r)\n/.test(this.original);
  }

  get content(): string {
    const mark = this.original?.startsWith(BOM) ? BOM : '';
    return mark + (this.hasCrlf ? this.text.replaceAll('\n', '\r\n') : this.text);
  }

  get isBlank(): boolean {
    return this.text === this.blank;
  }

  at(path: Path): Json | undefined {
    return valueAt(this.format.parse(this.text), path);
  }

  /** Undefined where the file does not have that value. */
  pathOf({ key, value, isItem }: Setting): Path | undefined {
    if (!isItem) return isSameJson(this.at(key), value) ? key : undefined;
    const index = asArray(this.at(key)).findLastIndex((item) => isSameJson(item, value));
    return index === -1 ? undefined : [...key, index];
  }

  /** Reads the result back, so that a layout which the format cannot edit is refused. */
  set(path: Path, value: Json): void {
    const action = this.at(path) === undefined ? 'insert' : 'replace';
    try {
      this.text = this.format[action](this.text, path, value);
      if (isSameJson(this.at(path), value)) return;
    } catch {
      // It is refused below.
    }
    throw this.refusal(path);
  }

  remove(path: Path): void {
    const before = this.text;
    this.text = this.format.remove(this.text, path);
    if (this.text === before) throw this.refusal(path);
  }

  private refusal(path: Path): CannotFix {
    const key = path.filter((step) => typeof step === 'string').join('.');
    return new CannotFix(`${key} has an unusual form in ${this.edit.file}. Change it by hand.`);
  }
}

/** The file with the edit made. `made` has no settings if they were all there. */
export function applyEdit(edit: Edit, before: Content): { after: string; made: MadeEdit } {
  const draft = new Draft(edit, before);
  const settings: MadeSetting[] = [];
  for (const setting of edit.settings) {
    if (draft.pathOf(setting)) continue;
    const { key, value, isItem } = setting;
    const present = draft.at(key);
    const depth = key.filter((_, at) => draft.at(key.slice(0, at + 1)) !== undefined).length;
    settings.push({ ...setting, depth, previous: isItem ? undefined : present });
    draft.set(isItem ? [...key, asArray(present).length] : key, value);
  }
  return { after: draft.content, made: { ...edit, settings, isNewFile: before === null } };
}

/** The file without the edit, and with whatever else has changed in it since. */
export function undoEdit(made: MadeEdit, current: Content): Content {
  if (current === null) return null;
  const draft = new Draft(made, current);
  for (const setting of made.settings.toReversed()) {
    const path = draft.pathOf(setting);
    if (!path) continue;
    if (setting.previous === undefined) draft.remove(path);
    else draft.set(path, setting.previous);

    for (let length = path.length - 1; length > setting.depth; length--) {
      const holder = path.slice(0, length);
      if (isSameJson(draft.at(holder), {})) draft.remove(holder);
    }
  }
  return made.isNewFile && draft.isBlank ? null : draft.content;
}
