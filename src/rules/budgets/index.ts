import { isSubscription } from '../../clients';
import { identitiesOf } from '../../clients/identity';
import { formatUsd } from '../../model/format';
import type { AnsweredRequest, Spender, Spending, Spent } from '../../model/rule-queries';
import type { BudgetAlert } from '../../model/rules';
import { HOUR, type EpochMs, type Usd } from '../../model/units';
import { messageOf } from '../../util/errors';
import type { Answer } from '../answer';
import type { RuledCall } from '../call';
import type { Rule, RuleSources } from '../rule';
import { Meter } from './meter';

/** An alert is kept this long after the last call that it held for. */
const ALERT_LIFE = HOUR;

/** What one budget covers, and how much of it is gone. */
interface Balance {
  budget: BudgetAlert['budget'];
  key: number;
  /** The start of a sentence, up to the amount. */
  opening: string;
  spentUsd: Usd;
}

/** Warns as a session or a day nears its limit, and refuses its calls from the limit on. */
export class Budgets implements Rule {
  readonly name = 'budgets';
  readonly #raised = new Map<string, { alert: BudgetAlert; spender: Spender; at: EpochMs }>();
  /** Replies that have ended and are still being decoded, which the next call must not overtake. */
  readonly #charging = new Set<Promise<void>>();
  /** Null while the rule is off. */
  #spending: Spending | null;

  constructor(private readonly sources: RuleSources) {
    this.#spending = this.isOn ? sources.startSpending({ wasOn: true }) : null;
  }

  get isOn(): boolean {
    const { sessionUsd, dayUsd } = this.sources.settings().budgets;
    return sessionUsd !== undefined || dayUsd !== undefined;
  }

  /** Those that still hold under the limits as they are now. */
  get alerts(): BudgetAlert[] {
    for (const [key, { alert, spender, at }] of this.#raised) {
      const hasChanged = this.#limitOf(alert.budget, spender) !== alert.limitUsd;
      if (hasChanged || Date.now() - at > ALERT_LIFE) this.#raised.delete(key);
    }
    return [...this.#raised.values()].map(({ alert }) => alert);
  }

  /** Gives the session of an alert a limit of its own. False where there is no such alert. */
  raiseSessionLimit(alertId: string, limitUsd: Usd): boolean {
    const raised = [...this.#raised.values()].find(({ alert }) => alert.id === alertId);
    if (raised?.alert.budget !== 'sessionUsd') return false;
    raised.spender.setOwnLimit(limitUsd);
    this.sources.onStatus();
    return true;
  }

  /** Takes in a change of settings. */
  changed(): void {
    if (this.isOn) this.#spending ??= this.sources.startSpending({ wasOn: false });
    else this.close();
  }

  historyChanged(): void {
    this.#spending?.historyChanged();
  }

  close(): void {
    this.#spending?.close();
    this.#spending = null;
  }

  /** A request without an identity is placed in its session by its history. */
  onlyWatches({ head }: RuledCall): boolean {
    return identitiesOf(head.headers).length > 0;
  }

  async apply(call: RuledCall): Promise<Answer | undefined> {
    // Embeddings, batches and WebSockets cannot be counted, but they do cost.
    const mayCost = call.head.method === 'POST' || !!call.accepted.request.headers.upgrade;
    if (!this.#spending || !(call.route?.generation ?? mayCost)) return undefined;
    const spender = await this.#spending.spenderOf(call.head, () => call.prompt);
    await Promise.all(this.#charging);
    const stop = this.#check(call, spender).find(({ level }) => level === 'stop');
    if (stop) {
      call.mark(this.name, `Stopped. ${stop.message}`);
      return call.halt(`${stop.message} To go on, raise rules.budgets.${stop.budget}.`);
    }
    if (call.route) call.watcher = new Meter(call, (end) => this.#charge(call, spender, end));
    return undefined;
  }

  #charge(call: RuledCall, spender: Spender, answered: Promise<AnsweredRequest>): void {
    const charging = answered
      .then((request) => spender.charge(request))
      // The user hears of a limit when it is passed, and not only at the next call.
      .then(() => void this.#check(call, spender))
      .catch((error: unknown) => {
        this.sources.logger.error(`A budget could not count a call: ${messageOf(error)}`);
      })
      .finally(() => this.#charging.delete(charging));
    this.#charging.add(charging);
  }

  #check(call: RuledCall, spender: Spender): BudgetAlert[] {
    const { countSubscription } = this.sources.settings().budgets;
    if (isSubscription(call.headers) && !countSubscription) return [];
    const counted = (spent: Spent) => spent.metered + (countSubscription ? spent.subscription : 0);
    const { id, title, session, dayStart, today } = spender.standing();
    const opening = title ? `The session "${title}" has` : 'This session has';
    const balances: Balance[] = [
      { budget: 'dayUsd', key: dayStart, opening: "Today's calls have", spentUsd: counted(today) },
      { budget: 'sessionUsd', key: id, opening, spentUsd: counted(session) },
    ];
    return balances.flatMap((balance) => this.#judge(balance, spender, call) ?? []);
  }

  #limitOf(budget: BudgetAlert['budget'], spender: Spender): Usd | undefined {
    const limitUsd = this.sources.settings().budgets[budget];
    if (budget === 'dayUsd' || limitUsd === undefined) return limitUsd;
    return Math.max(limitUsd, spender.ownLimit() ?? 0);
  }

  #judge(balance: Balance, spender: Spender, call: RuledCall): BudgetAlert | null {
    const { budget, key, opening, spentUsd } = balance;
    const { warnAt } = this.sources.settings().budgets;
    const limitUsd = this.#limitOf(budget, spender);
    if (limitUsd === undefined || spentUsd < limitUsd * warnAt) return null;

    const level = spentUsd >= limitUsd ? 'stop' : 'warning';
    const period = budget === 'dayUsd' ? 'daily' : 'session';
    const message = `${opening} used ${formatUsd(spentUsd)} of the ${formatUsd(limitUsd)} ${period} budget.`;
    const id = [budget, key, limitUsd, level].join(' ');
    const windowId = this.sources.windowOf(call.head.origin?.id)?.id ?? null;
    const alert: BudgetAlert = { id, budget, level, spentUsd, limitUsd, windowId, message };

    const isNew = this.#raised.get(`${budget} ${key}`)?.alert.id !== id;
    this.#raised.set(`${budget} ${key}`, { alert, spender, at: Date.now() });
    if (isNew) {
      // The log outlives a deleted session, so it gets no title.
      this.sources.logger.warn(
        `The ${period} budget is at ${formatUsd(spentUsd)} of ${formatUsd(limitUsd)}.`,
      );
      this.sources.onStatus();
    }
    return alert;
  }
}
