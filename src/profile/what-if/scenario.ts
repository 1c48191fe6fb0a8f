import { isNamedBy, subjectIdOf, type Change } from '../../model/subjects';
import { HOUR, MINUTE, type Ms, type Tokens } from '../../model/units';
import { itemAt, type Digest, type DigestAgent, type DigestCall } from '../digest/digest';
import { runningSums, sumOf, walkUpTo } from '../digest/layout';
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

/** One session as some changes would have had it. */
export class Scenario {
  private readonly plans: AgentPlan[];
  private readonly removed: boolean[];
  private readonly sizes: Float64Array;
  /** Running sums of the tokens that each piece gains; null where none does. */
  private readonly growth: Float64Array | null;

  constructor(
    readonly digest: Digest,
    private readonly changes: readonly Alteration[],
  ) {
    const without = changes.flatMap((change) => change.without ?? []);
    this.removed = digest.subjects.map((subject) => {
      return without.some((id) => {
        if (!id.startsWith(subject.kind)) return false;
        return isNamedBy(subject, id) || isNamedBy(withWholePath(subject, digest.workspace), id);
      });
    });
    this.sizes = runningSums(digest.pieces.tokens);
    const growth = this.growthOfPieces();
    this.growth = growth.some((tokens) => tokens !== 0) ? runningSums(growth) : null;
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

  /** How long the first tokens of a recorded prompt would be. */
  prefixOf({ runs, scale }: DigestCall, tokens: Tokens): Tokens {
    const { growth } = this;
    if (!growth || scale === 0) return tokens;
    let gained = 0;
    walkUpTo(runs, this.sizes, tokens / scale, (from, to, share) => {
      gained += sumOf(growth, from, to) * share;
    });
    return Math.max(0, Math.round(tokens + gained * scale));
  }

  outputOf({ output, wrote }: DigestCall): Tokens {
    let left = output;
    for (const [subject, tokens] of wrote) if (this.removed[subject]) left -= tokens;
    return Math.max(0, left);
  }

  /** Whether it would begin with the prompt of the call before it. */
  isUnbroken({ brokenBy }: DigestCall): boolean {
    return !brokenBy || (brokenBy.length > 0 && brokenBy.every((subject) => this.removed[subject]));
  }

  private planFor({ name, subject, opening }: DigestAgent): AgentPlan {
    const gained = this.growth ? sumOf(this.growth, ...opening) : 0;
    const plan: AgentPlan = {
      isRemoved: this.removed[subject] ?? false,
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
    if (!this.removed.includes(true)) return growth;
    for (const [piece, subject] of pieces.subject.entries()) {
      if (this.removed[subject]) growth[piece] = -sizeOf(piece);
    }
    return growth;
  }
}
