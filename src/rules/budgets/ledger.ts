import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { PRIVATE_FILE } from '../../journal/files';
import type { StoredSpend } from '../../model/rule-queries';
import { KIB, type EpochMs, type Usd } from '../../model/units';
import type { Billing } from '../../model/usage';
import { tryParseJson } from '../../util/json';

/** Enough for the threads that a session has at work at once. */
const MAX_NAMES = 64;
/** Of the sessions that spent nothing today, the latest are saved. */
const SAVED_PAST_ACCOUNTS = 200;

const byBilling = z.object({ metered: z.number(), subscription: z.number() });
const amounts = z.object({ total: byBilling, today: byBilling });

export const savedLedger = z.object({
  dayStart: z.number(),
  accounts: z.array(
    z.object({
      names: z.array(z.string()),
      lastAt: z.number(),
      spent: amounts,
      uncaptured: z.optional(amounts),
      limitUsd: z.optional(z.number()),
    }),
  ),
});

export type SavedLedger = z.infer<typeof savedLedger>;
type Amounts = z.infer<typeof amounts>;

/** What one session has spent. */
export interface Account {
  id: number;
  /** What its requests can be known by, oldest first. */
  names: Set<string>;
  /** From history, and never saved. */
  title: string | null;
  lastAt: EpochMs;
  /** The limit that the user gave this session alone. */
  limitUsd?: Usd;
  /** Before the ledger was opened: what was saved, or what history holds if that is more. */
  earlier: Amounts;
  /** Since then. */
  counted: Amounts;
  /** What only its transcript shows. It shrinks where a call proves to have been captured too. */
  uncaptured: Amounts;
}

function nothing(): Amounts {
  return { total: { metered: 0, subscription: 0 }, today: { metered: 0, subscription: 0 } };
}

function nothingSpent() {
  return { earlier: nothing(), counted: nothing(), uncaptured: nothing() };
}

function combine(first: Amounts, second: Amounts, join: (a: Usd, b: Usd) => Usd): Amounts {
  const of = (period: keyof Amounts) => ({
    metered: join(first[period].metered, second[period].metered),
    subscription: join(first[period].subscription, second[period].subscription),
  });
  return { total: of('total'), today: of('today') };
}

const sumOf = (first: Amounts, second: Amounts) => combine(first, second, (a, b) => a + b);

export function spentBy({ earlier, counted, uncaptured }: Account): Amounts {
  return sumOf(sumOf(earlier, counted), uncaptured);
}

/** Running sums of spend, by session and for the day. Deleting a session takes nothing from them. */
export class Ledger {
  /** The sum over all accounts. */
  today = nothing().today;
  dayStart: EpochMs;
  private readonly accounts = new Set<Account>();
  private readonly byName = new Map<string, Account>();
  private opened = 0;

  constructor(saved: SavedLedger = { dayStart: 0, accounts: [] }) {
    this.dayStart = saved.dayStart;
    for (const { names, lastAt, spent, limitUsd, uncaptured = nothing() } of saved.accounts) {
      this.addNames(
        Object.assign(this.open(), { lastAt, limitUsd, earlier: spent, uncaptured }),
        names,
      );
    }
    this.sumToday();
  }

  find(name: string): Account | undefined {
    return this.byName.get(name);
  }

  open(): Account {
    const [id, names] = [++this.opened, new Set<string>()];
    const account = { id, names, title: null, lastAt: 0, ...nothingSpent() };
    this.accounts.add(account);
    return account;
  }

  addNames(account: Account, names: Iterable<string>): void {
    for (const name of names) {
      this.byName.get(name)?.names.delete(name);
      this.byName.set(name, account);
      account.names.add(name);
    }
    for (const name of [...account.names].slice(0, -MAX_NAMES)) {
      account.names.delete(name);
      this.byName.delete(name);
    }
  }

  charge(account: Account, billing: Billing, usd: Usd): void {
    this.accounts.add(account);
    account.counted.total[billing] += usd;
    account.counted.today[billing] += usd;
    this.today[billing] += usd;
  }

  /** Begins a new day's sums, if this is one. */
  turnTo(dayStart: EpochMs): void {
    if (dayStart === this.dayStart) return;
    this.dayStart = dayStart;
    for (const { earlier, counted, uncaptured } of this.accounts) {
      for (const spent of [earlier, counted, uncaptured]) spent.today = nothing().today;
    }
    this.sumToday();
  }

  /** Takes in what history holds of the calls before the ledger was opened, and of uncaptured ones. */
  reconcile(sessions: StoredSpend[]): void {
    for (const { names, peerName, title, lastAt, spent, uncaptured } of sessions) {
      const [account = this.open(), ...others] = new Set(
        names.flatMap((it) => this.find(it) ?? []),
      );
      for (const other of others) this.merge(other, account);
      account.title = title;
      account.lastAt = Math.max(account.lastAt, lastAt);
      account.earlier = combine(account.earlier, spent, Math.max);
      account.uncaptured = uncaptured;
      this.addNames(account, names);
      // A peer's name goes to its latest session.
      const isLatest = peerName !== null && (this.find(peerName)?.lastAt ?? 0) < lastAt;
      if (isLatest) this.addNames(account, [peerName]);
    }
    this.sumToday();
  }

  toSaved(): SavedLedger {
    const latestFirst = [...this.accounts].sort((first, second) => second.lastAt - first.lastAt);
    const kept = latestFirst.filter((account, at) => {
      const { metered, subscription } = spentBy(account).today;
      return at < SAVED_PAST_ACCOUNTS || metered + subscription > 0;
    });
    const accounts = kept.map(({ names, lastAt, limitUsd, earlier, counted, uncaptured }) => {
      return { names: [...names], lastAt, limitUsd, spent: sumOf(earlier, counted), uncaptured };
    });
    return { dayStart: this.dayStart, accounts };
  }

  private merge(from: Account, into: Account): void {
    into.earlier = sumOf(into.earlier, from.earlier);
    into.counted = sumOf(into.counted, from.counted);
    into.lastAt = Math.max(into.lastAt, from.lastAt);
    into.limitUsd ??= from.limitUsd;
    this.addNames(into, [...from.names]);
    // A call in flight may still be charged to it, and counts for the day all the same.
    Object.assign(from, nothingSpent());
    this.accounts.delete(from);
  }

  private sumToday(): void {
    this.today = [...this.accounts].map(spentBy).reduce(sumOf, nothing()).today;
  }
}

const SPARE_BYTES = 64 * KIB;

function ledgerPath(dataDir: string): string {
  return join(dataDir, 'spend.json');
}

export function readLedger(dataDir: string): SavedLedger | undefined {
  try {
    return savedLedger.safeParse(tryParseJson(readFileSync(ledgerPath(dataDir), 'utf8'))).data;
  } catch {
    return undefined;
  }
}

/** The file is padded with spaces and written in place, so that a full disk still has room for it. */
export function writeLedger(dataDir: string, ledger: SavedLedger): void {
  const path = ledgerPath(dataDir);
  const json = Buffer.from(JSON.stringify(ledger));
  const size = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
  const padded = Buffer.alloc(json.length <= size ? size : json.length + SPARE_BYTES, ' ');
  json.copy(padded);
  writeFileSync(path, padded, { flag: size > 0 ? 'r+' : 'w', mode: PRIVATE_FILE });
}
