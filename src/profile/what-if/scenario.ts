import { subjectIdOf, type Change } from '../../model/subjects';
import { HOUR, MINUTE, type Ms, type Tokens } from '../../model/units';
import { itemAt, type Digest, type DigestAgent, type DigestCall } from '../digest/digest';
import { runningSums, sumOf, sumUpTo } from '../digest/layout';
import { withWholePath } from '../subjects';

const TTLS = { '5m': 5 * MINUTE, '1h': HOUR };

/** A change that no user asks for, but that predicting and comparing need. */
export interface Alteration extends Change {
  /** By how much each subject's share of an agent's opening is multiplied. */
  resize?: ReadonlyMap<string, number>;
  /** What is new in a main agent's opening. */
  addedTokens?: Tokens;
}

/** How one agent runs. What is undefined is as it was recorded. */
export interface AgentPlan {
  model?: string;
  /** The model is also that of the side calls which ran on another one than the agent's. */
  isModelForAll?: boolean;
  ttlMs?: Ms;
  compactAt?: Tokens;
  isRemoved: boolean;
  openingTokens: Tokens;
}

function isCapped(tool: string, named: string): boolean {
  return named === '*' || named === tool || tool.startsWith(named.replace(/(__)?$/, '__'));
}

interface DigestIndex {
  sizes: Float64Array;
  numbersById: () => Map<string, number[]>;
}

const indexes = new WeakMap<Digest, DigestIndex>();

/** The id of an instruction file also stands for each of its headings. */
function numberSubjects({ subjects, workspace }: Digest): Map<string, number[]> {
  const numbers = new Map<string, number[]>();
  for (const [number, subject] of subjects.entries()) {
    const ids = [subject, withWholePath(subject, workspace)].flatMap((owner) => {
      return [subjectIdOf(owner), subjectIdOf({ kind: owner.kind, name: owner.name })];
    });
    for (const id of new Set(ids)) numbers.set(id, [...(numbers.get(id) ?? []), number]);
  }
  return numbers;
}

/** What every scenario of a session needs. */
function indexOf(digest: Digest): DigestIndex {
  let numbers: Map<string, number[]> | undefined;
  const index = indexes.get(digest) ?? {
    sizes: runningSums(digest.pieces.tokens),
    numbersById: () => (numbers ??= numberSubjects(digest)),
  };
  indexes.set(digest, index);
  return index;
}

/** One session as some changes would have had it. */
export class Scenario {
  private readonly plans: AgentPlan[];
  private readonly removed: Set<number>;
  private readonly sizes: Float64Array;
  /** Running sums of the tokens that each piece gains; null where none does. */
  private readonly growth: Float64Array | null;

  constructor(
    readonly digest: Digest,
    private readonly changes: readonly Alteration[],
  ) {
    const { sizes, numbersById } = indexOf(digest);
    const without = changes.flatMap((change) => change.without ?? []);
    this.removed = new Set(without.flatMap((id) => numbersById().get(id) ?? []));
    this.sizes = sizes;
    const resizes = this.removed.size > 0 || changes.some(({ cap, resize }) => cap ?? resize);
    this.growth = resizes ? runningSums(this.growthOfPieces()) : null;
    this.plans = digest.agents.map((agent) => this.planFor(agent));
  }

  planOf({ agent }: DigestCall): AgentPlan {
    return itemAt(this.plans, agent);
  }

  modelOf(call: DigestCall): string | null {
    const { model = call.model, isModelForAll } = this.planOf(call);
    const isOwn =
      call.kind !== 'side' || call.model === itemAt(this.digest.agents, call.agent).model;
    return isModelForAll || isOwn ? model : call.model;
  }

  /** How long the first tokens of a recorded prompt would be, with so many compacted away. */
  prefixOf(call: DigestCall, tokens: Tokens, dropped: Tokens): Tokens {
    const { runs, scale } = call;
    const { growth } = this;
    const gained = growth && scale > 0 ? sumUpTo(runs, this.sizes, tokens / scale, growth) : 0;
    const length = Math.max(0, Math.round(tokens + gained * scale));
    if (dropped === 0) return length;
    const opening = this.planOf(call).openingTokens * scale;
    return length <= opening ? length : Math.max(opening, length - dropped);
  }

  outputOf({ output, wrote }: DigestCall): Tokens {
    if (this.removed.size === 0) return output;
    let left = output;
    for (const part of wrote) if (this.removed.has(part[0])) left -= part[1];
    return Math.max(0, left);
  }

  /** Whether it would begin with the prompt of the call before it. */
  isUnbroken({ brokenBy }: DigestCall): boolean {
    return (
      !brokenBy || (brokenBy.length > 0 && brokenBy.every((subject) => this.removed.has(subject)))
    );
  }

  private planFor({ name, subject, opening }: DigestAgent): AgentPlan {
    const gained = this.growth ? sumOf(this.growth, ...opening) : 0;
    const plan: AgentPlan = {
      model: undefined,
      isModelForAll: false,
      ttlMs: undefined,
      compactAt: undefined,
      isRemoved: this.removed.has(subject),
      openingTokens: sumOf(this.sizes, ...opening) + gained,
    };
    for (const { agent, model, cacheTtl, compactAt } of this.changes) {
      const isNamed = agent === name || (agent === 'subagents' && subject >= 0);
      if (agent !== undefined && !isNamed) continue;
      if (model !== undefined) Object.assign(plan, { model, isModelForAll: agent === undefined });
      if (cacheTtl !== undefined) plan.ttlMs = TTLS[cacheTtl];
      if (compactAt !== undefined) plan.compactAt = compactAt;
    }
    return plan;
  }

  private growthOfPieces(): Float64Array {
    const { pieces, results, agents, subjects } = this.digest;
    const growth = new Float64Array(pieces.tokens.length);
    const sizeOf = (piece: number) => pieces.tokens[piece] ?? 0;
    for (const { cap, resize, addedTokens = 0 } of this.changes) {
      for (const [tool, numbers] of cap ? results : []) {
        if (!cap || !isCapped(tool, cap.tool)) continue;
        for (const piece of numbers) {
          growth[piece] = Math.min(growth[piece] ?? 0, cap.tokens - sizeOf(piece));
        }
      }
      if (!resize) continue;
      const factors = subjects.map((subject) => resize.get(subjectIdOf(subject)) ?? 1);
      for (const { name, opening, subject: own } of agents) {
        const [from, to] = opening;
        for (let piece = from; piece < to; piece++) {
          const subject = pieces.subject[piece] ?? own;
          if (subject !== own) growth[piece] = sizeOf(piece) * ((factors[subject] ?? 1) - 1);
        }
        if (name === 'main' && from < to) growth[from] = (growth[from] ?? 0) + addedTokens;
      }
    }
    if (this.removed.size === 0) return growth;
    const isRemoved = subjects.map((_, subject) => this.removed.has(subject));
    pieces.subject.forEach((subject, piece) => {
      if (isRemoved[subject]) growth[piece] = -sizeOf(piece);
    });
    return growth;
  }
}
