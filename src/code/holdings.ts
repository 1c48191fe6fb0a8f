import { existsSync } from 'node:fs';
import { sql, type Database } from '../history/index/database';
import { DAY, MINUTE, type Ms } from '../model/units';
import { groupBy } from '../util/group-by';
import { CommittedFile } from './committed-file';
import {
  addedKeysOf,
  editsOfFile,
  editsOfLostFile,
  editsWhere,
  inOrderOfTime,
  RESOLUTION,
  SourceFinder,
  type Edit,
} from './edits';
import type { Commit } from './git';
import { hunksIn } from './prints';
import { wordsIn } from './prints/keys';
import type { Project } from './project';
import { TokenLines } from './runs';

/** Fewer lines of a long edit than this may be in a commit by chance. */
const TELLING_LINES = 3;
/** Git counts whole seconds, and a commit may come from a machine with another clock. */
const CLOCK_SLACK: Ms = MINUTE;
/** A conflict that was resolved longer before a merge was another's, or a rebase's. */
const LONGEST_MERGE: Ms = DAY;

/** A line that more edits of a file hold than this does not tell which of them a commit has. */
const COMMON_LINE_EDITS = 8;

export function isAfter(commit: Commit, edit: Edit): boolean {
  return commit.committedAt + CLOCK_SLACK >= edit.at;
}

/** Finds, by content, the edits that commits hold. */
export class Holdings {
  private readonly files = new Map<string, FileEdits>();
  private readonly existence = new Map<string, boolean>();
  private sources: SourceFinder | undefined;
  private resolutions: Edit[] | undefined;

  constructor(
    private readonly db: Database,
    private readonly project: Project,
  ) {}

  /** Those that the commit's lines show. */
  editsIn(commit: Commit): Edit[] {
    return commit.patches.flatMap((patch) => {
      const file = new CommittedFile(patch);
      const own = [...new Set([file.name, file.formerName])].map((name) => this.editsOf(name));
      const adding = own.flatMap((edits) => edits.near(file));
      const moved = file.isNew ? this.editsUnderLostNames(file) : [];
      const candidates = [...adding, ...moved.filter((edit) => isAfter(commit, edit))];
      const byEdit = groupBy(file.claims(inOrderOfTime(candidates)), ({ edit }) => edit);
      const added = [...byEdit].filter(([edit, claims]) => {
        const count = claims.filter(({ key }) => wordsIn(key) > 0).length;
        return count >= TELLING_LINES || 2 * count >= addedKeysOf(edit).length;
      });
      const slight = own
        .flatMap((edits) => edits.slight)
        .filter((edit) => {
          if (!isAfter(commit, edit)) return false;
          return (addedKeysOf(edit).length === 0 && file.removesAs(edit)) || file.retouchesAs(edit);
        });
      return [...added.map(([edit]) => edit), ...slight];
    });
  }

  /** Where no lines can be compared, the edits that came before: of such a file, or of a merge's conflicts. */
  editsBefore(commit: Commit): Edit[] {
    const { begunAt, committedAt, patches } = commit;
    if (begunAt !== undefined) {
      this.resolutions ??= editsWhere(this.db, sql`instr(print, ${RESOLUTION})`).filter(
        ({ path }) => this.project.nameOf(path) !== null,
      );
      const from = Math.max(begunAt, committedAt - LONGEST_MERGE);
      return this.resolutions.filter((edit) => edit.at >= from && isAfter(commit, edit));
    }
    const opaque = patches.map((patch) => new CommittedFile(patch)).filter((it) => it.isOpaque);
    return opaque
      .flatMap(({ name }) => this.editsOf(name).all)
      .filter((edit) => isAfter(commit, edit));
  }

  /** A file may be renamed before its first commit, or by one that is squashed into it. */
  private editsUnderLostNames({ name, formerName, keys }: CommittedFile): Edit[] {
    const { db, project } = this;
    const isLost = (other: string) => other !== name && other !== formerName && !this.exists(other);
    const lost = (this.sources ??= new SourceFinder(db, project)).sourcesOf(keys, isLost);
    return lost.flatMap((other) => editsOfLostFile(this.editsOf(other).all, keys));
  }

  private exists(name: string): boolean {
    const exists = this.existence.get(name) ?? existsSync(this.project.pathOf(name));
    this.existence.set(name, exists);
    return exists;
  }

  private editsOf(name: string): FileEdits {
    const edits = this.files.get(name) ?? new FileEdits(editsOfFile(this.db, this.project, name));
    this.files.set(name, edits);
    return edits;
  }
}

/** A much-edited file is in many commits, and each has to do with few of its edits. */
class FileEdits {
  /** Those that add no word or only a part of a line, and so are known by what they replace. */
  readonly slight: Edit[];
  private readonly byLine = new Map<string, Edit[]>();
  private readonly ofFragments: Edit[] = [];

  constructor(readonly all: Edit[]) {
    const signed = all.flatMap((edit) => {
      return hunksIn(edit.print).map((hunk) => {
        const left = hunk.filter(({ mark }) => mark !== '-');
        if (left[0]?.mark === '~') this.ofFragments.push(edit);
        return { edit, signs: [...signsOf(left.map(({ text }) => text))] };
      });
    });
    this.slight = [...this.ofFragments, ...all.filter((edit) => addedKeysOf(edit).length === 0)];
    const uses = groupBy(
      signed.flatMap(({ signs }) => signs),
      (sign) => sign,
    );
    for (const { edit, signs } of signed) {
      const rare = signs.filter((sign) => (uses.get(sign)?.length ?? 0) <= COMMON_LINE_EDITS);
      for (const sign of rare.length > 0 ? rare : signs) {
        const edits = this.byLine.get(sign) ?? [];
        this.byLine.set(sign, edits);
        edits.push(edit);
      }
    }
  }

  /** Those that share a line with the commit. */
  near(file: CommittedFile): Edit[] {
    if (this.all.length === 0) return [];
    const sharing = [...signsOf(file.keys)].flatMap((sign) => this.byLine.get(sign) ?? []);
    const chosen = new Set([...sharing, ...this.ofFragments]);
    return this.all.filter((edit) => chosen.has(edit));
  }
}

/** All that a run can start from. */
function signsOf(keys: string[]): Set<string> {
  const lines = new TokenLines(keys);
  return new Set(
    lines.keys.flatMap((key, at) => (wordsIn(key) > 0 ? [key, lines.openingAt(at)] : [])),
  );
}
