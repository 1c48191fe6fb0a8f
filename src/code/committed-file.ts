import type { StructuredPatch } from 'diff';
import { attribute, type Claim, type PrintedEdit } from './attribute';
import { removedKeysOf } from './edits';
import { DELETION, hunksIn } from './prints';
import { hasTokens, holdsTokens, keyOf } from './prints/keys';

/** Stands between two hunks, and matches no line, so that no run crosses from one to the next. */
const BREAK = '##';

/** A notebook keeps its cells as JSON strings, so its lines are not those that were written. */
export function isNotebook(name: string): boolean {
  return name.endsWith('.ipynb');
}

/** What one commit did to one file. */
export class CommittedFile {
  readonly name: string;
  readonly formerName: string;
  private content?: { keys: string[]; added: Set<number>; removed: Set<string> };

  constructor(private readonly patch: StructuredPatch) {
    const withoutPrefix = (name = '') => name.slice(2);
    this.name = withoutPrefix(patch.isDelete ? patch.oldFileName : patch.newFileName);
    this.formerName = patch.isRename ? withoutPrefix(patch.oldFileName) : this.name;
  }

  get isNew(): boolean {
    return this.patch.isCreate === true || this.patch.isRename === true;
  }

  /** Its lines cannot be compared with an edit's. */
  get isOpaque(): boolean {
    return this.patch.isBinary === true || isNotebook(this.name);
  }

  /** Of the lines that it added, and of those around them. */
  get keys(): string[] {
    return this.read().keys;
  }

  /** The lines of these edits that it added. */
  claims<Edit extends PrintedEdit>(edits: Edit[]): (Claim<Edit> & { key: string })[] {
    if (edits.length === 0) return [];
    const { keys, added } = this.read();
    return attribute(keys, edits).flatMap((claim, at) => {
      return claim && added.has(at) ? { ...claim, key: keys[at] ?? '' } : [];
    });
  }

  /** Whether it removed most of what an edit removed. */
  removesAs(edit: PrintedEdit): boolean {
    if (edit.print === DELETION) return this.patch.isDelete === true;
    const keys = removedKeysOf(edit);
    return 2 * keys.filter((key) => this.removes(key)).length > keys.length;
  }

  /** Whether it changed a line as an edit did that is too slight to be found by its lines alone. */
  retouchesAs(edit: PrintedEdit): boolean {
    const lines = hunksIn(edit.print).flat();
    const old = lines.find(({ mark }) => mark === '-')?.text;
    return lines.some(({ mark, text }) => {
      const before = mark === '~' ? old : mark === '=' && text;
      if (!before || !hasTokens(text)) return false;
      const holders = this.addedKeys.filter((key) => holdsTokens(key, text));
      return holders.some((key) => this.removes(key.replaceAll(text, before)));
    });
  }

  get addedKeys(): string[] {
    const { keys, added } = this.read();
    return keys.filter((_, at) => added.has(at));
  }

  removes(key: string): boolean {
    return this.read().removed.has(key);
  }

  /** Most files of a commit are no agent's, so their keys are never made. */
  private read() {
    if (this.content) return this.content;
    const content = { keys: [] as string[], added: new Set<number>(), removed: new Set<string>() };
    for (const { lines } of this.patch.hunks) {
      for (const line of lines) {
        const key = keyOf(line.slice(1));
        if (line.startsWith('-')) content.removed.add(key);
        if (line.startsWith('+')) content.added.add(content.keys.length);
        if (line.startsWith('+') || line.startsWith(' ')) content.keys.push(key);
      }
      content.keys.push(BREAK);
    }
    return (this.content = content);
  }
}
