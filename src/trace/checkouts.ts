import { inOrderOfStart, type CallFacts } from '../facts/facts';
import { checkoutFieldsOf, type CheckoutFields } from '../model/checkout';
import type { Session } from '../model/trace';

/** The repository, worktrees and branches of a session, from its calls in any order. */
export class SessionCheckouts {
  private first: CallFacts | undefined;
  private readonly worktrees = new Map<string, CallFacts>();
  private readonly branches = new Map<string, CallFacts>();

  get summary(): Pick<Session, 'repository' | 'worktrees' | 'branches'> {
    return {
      repository: this.first?.checkout?.repository ?? null,
      worktrees: inOrderOfUse(this.worktrees),
      branches: inOrderOfUse(this.branches),
    };
  }

  /** True where it is now the first, so that calls which borrow its checkout have changed. */
  add(facts: CallFacts): boolean {
    const { checkout } = facts;
    if (!checkout) return false;
    noteUse(this.worktrees, checkout.worktree, facts);
    if (checkout.branch !== null) noteUse(this.branches, checkout.branch, facts);
    if (this.first && inOrderOfStart(facts, this.first) >= 0) return false;
    this.first = facts;
    return true;
  }

  /** A side call, such as the one for a title, can come before the agent says where it works. */
  of({ checkout, request }: CallFacts): CheckoutFields {
    return checkoutFieldsOf(
      checkout ?? (request.kind === 'side' ? this.first?.checkout : undefined),
    );
  }
}

function noteUse(firstUses: Map<string, CallFacts>, name: string, facts: CallFacts): void {
  const known = firstUses.get(name);
  if (!known || inOrderOfStart(facts, known) < 0) firstUses.set(name, facts);
}

function inOrderOfUse(firstUses: Map<string, CallFacts>): string[] {
  const uses = [...firstUses].sort(([, first], [, second]) => inOrderOfStart(first, second));
  return uses.map(([name]) => name);
}
