/** Where in git a call was made. */
export interface Checkout {
  /** The folder of the main worktree, which all worktrees of the repository have in common. */
  repository: string;
  worktree: string;
  /** Null on a detached HEAD, and where a transcript does not say. */
  branch: string | null;
  /** The folder that the agent worked in, from which its relative paths start. */
  folder: string;
}

/** The parts of a checkout that figures can be filtered and grouped by. */
export const CHECKOUT_KEYS = ['repository', 'worktree', 'branch'] as const;

export type CheckoutKey = (typeof CHECKOUT_KEYS)[number];

/** Each is null outside a repository. */
export type CheckoutFields = Record<CheckoutKey, string | null>;

export function checkoutFieldsOf(checkout: Checkout | undefined): CheckoutFields {
  const { repository = null, worktree = null, branch = null } = checkout ?? {};
  return { repository, worktree, branch };
}
