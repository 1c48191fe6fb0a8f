import type { FileOperation } from '../clients/tools/edits';
import type { ChangedFile, NetDiff } from '../model/code';
import { partsOfPatch } from './prints';
import { keyOf, linesOf, wordsIn } from './prints/keys';
import { textsAfter, withoutReturns } from './prints/known-text';
import { diffLines, type DiffLine } from './prints/line-diff';

/** Stands for the lines between two parts of a file, which the agent never saw. */
const UNSEEN = '⋯\n';

/** What a series of edits did to one file in all. It knows the whole file, or the parts that they touched. */
export class NetChange {
  private parts: NetDiff[];
  private isCreated = false;
  private isDeleted = false;

  constructor(known: readonly string[]) {
    this.parts = known.map((text) => ({ before: text, after: text }));
  }

  get texts(): string[] {
    return this.parts.map(({ after }) => after);
  }

  get change(): ChangedFile['change'] {
    if (this.isDeleted) return 'deleted';
    return this.isCreated ? 'created' : 'edited';
  }

  /** A file that was made and deleted again has not changed. */
  get isEmpty(): boolean {
    return this.isDeleted ? this.isCreated : !this.isCreated && this.changedParts.length === 0;
  }

  get diff(): NetDiff {
    const parts = this.changedParts;
    const whole = (text: string) => (text === '' || text.endsWith('\n') ? text : `${text}\n`);
    const joined = (side: keyof NetDiff) => parts.map((part) => whole(part[side])).join(UNSEEN);
    return { before: joined('before'), after: joined('after') };
  }

  get lines(): DiffLine[][] {
    return this.changedParts.map(({ before, after }) => diffLines(linesOf(before), linesOf(after)));
  }

  apply(operation: FileOperation): void {
    const { kind } = operation;
    if (kind === 'write' || kind === 'delete') {
      this.isCreated ||= kind === 'write' && this.parts.length === 0;
      const before = this.parts.map((part) => part.before).join('');
      this.parts = [{ before, after: withoutReturns(operation.after) }];
    } else if (kind === 'patch') {
      const textOf = (lines: string[]) => lines.map((line) => `${line}\n`).join('');
      for (const [before, after] of partsOfPatch(operation)) {
        this.replace({
          ...operation,
          kind: 'replace',
          before: textOf(before),
          after: textOf(after),
        });
      }
    } else {
      this.replace(operation);
    }
    this.isDeleted = kind === 'delete';
  }

  private get changedParts(): NetDiff[] {
    return this.parts.filter(({ before, after }) => before !== after);
  }

  private replace(operation: FileOperation): void {
    const old = withoutReturns(operation.before);
    const holds = (part: NetDiff) => old !== '' && part.after.includes(old);
    const part = this.parts.find(holds) ?? this.parts.find((other) => widen(other, old));
    if (part) [part.after = ''] = textsAfter([part.after], operation);
    else if (old !== operation.after)
      this.parts.push({ before: old, after: withoutReturns(operation.after) });
  }
}

/** Where a text overlaps an edge of a part, the rest of that text is what stands beyond the edge. */
function widen(part: NetDiff, text: string): boolean {
  const extend = (above: string, below: string, shared: string) => {
    if (wordsIn(keyOf(shared)) < 2) return false;
    part.before = above + part.before + below;
    part.after = above + part.after + below;
    return true;
  };
  const at = text.indexOf(part.after);
  if (at >= 0) return extend(text.slice(0, at), text.slice(at + part.after.length), part.after);
  for (let cut = text.indexOf('\n') + 1; cut > 0; cut = text.indexOf('\n', cut) + 1) {
    const [head, tail] = [text.slice(0, cut), text.slice(cut)];
    if (part.after.endsWith(head) && extend('', tail, head)) return true;
    if (part.after.startsWith(tail) && extend(head, '', tail)) return true;
  }
  return false;
}
