import type { StructuredPatch } from 'diff';
import { attribute, type Claim, type PrintedEdit } from './attribute';
import { removedKeysOf } from './edits';
import { DELETION } from './prints';
import { keyOf } from './prints/keys';

/** Stands between two hunks, and matches no line, so that no run crosses from one to the next. */
const BREAK = '##';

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
    const { removed } = this.read();
    const keys = removedKeysOf(edit);
    return 2 * keys.filter((key) => removed.has(key)).length > keys.length;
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
