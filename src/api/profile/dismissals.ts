import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeFileSync } from 'atomically';
import { isMissing, PRIVATE_FILE } from '../../journal/files';
import { FINDING_KINDS, type FindingKind } from '../../model/profile';
import { asArray, tryParseJson } from '../../util/json';

export const KINDS = Object.keys(FINDING_KINDS) as FindingKind[];

/** The kinds of finding that the user does not want to see, in any window or browser. */
export class Dismissals {
  constructor(private readonly dataDir: string) {}

  private get path(): string {
    return join(this.dataDir, 'dismissed-findings.json');
  }

  kinds(): FindingKind[] {
    try {
      const stored = asArray(tryParseJson(new TextDecoder().decode(readFileSync(this.path))));
      return KINDS.filter((kind) => stored.includes(kind));
    } catch (error) {
      if (isMissing(error)) return [];
      throw error;
    }
  }

  set(kind: FindingKind, isDismissed: boolean): FindingKind[] {
    const others = this.kinds().filter((other) => other !== kind);
    const kinds = isDismissed ? [...others, kind] : others;
    writeFileSync(this.path, JSON.stringify(kinds), { mode: PRIVATE_FILE });
    return kinds;
  }
}
