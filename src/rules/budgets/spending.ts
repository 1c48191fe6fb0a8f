import { setTimeout as sleep } from 'node:timers/promises';
import { identitiesOf, peerOf, SAME_SESSION_GAP } from '../../clients/identity';
import { parseReply } from '../../dialects';
import { findContinued, lineageOf, replyKeysOf } from '../../facts/lineage';
import { chargeOf, promptIn, routeOfRequest } from '../../facts/parse';
import { priceOf } from '../../facts/price';
import { journalIdOf } from '../../journal/files';
import type { Logger } from '../../model/logger';
import type { Prompt } from '../../model/message';
import type { AnsweredRequest, RuleHistory, Spender, Spending } from '../../model/rule-queries';
import { SECOND, type EpochMs, type Ms } from '../../model/units';
import type { RequestHead } from '../../model/wire';
import type { Pricer } from '../../pricing';
import { messageOf } from '../../util/errors';
import { Ledger, spentBy, readLedger, writeLedger, type Account } from './ledger';

/** The first call under a new budget waits this long for what was spent before it. */
const PATIENCE: Ms = 10 * SECOND;
const RECONCILE_INTERVAL: Ms = 2 * SECOND;
/** A burst of changes in history is taken in together. */
const CHANGE_DELAY: Ms = SECOND / 2;
const SAVE_INTERVAL: Ms = SECOND / 4;

export interface SpendingParts {
  dataDir: string;
  history: Pick<RuleHistory, 'spend'>;
  pricer: () => Promise<Pricer>;
  logger: Logger;
}

/**
 * Counts each reply as it passes the relay, so a budget depends neither on the call being stored
 * nor on the index. History only adds, in the background, what was spent before counting began
 * and what only transcripts show.
 */
export class RunningSpending implements Spending {
  private readonly ledger: Ledger;
  /** Unset until the first call, since an open WebSocket may carry one more past the rule. */
  private countsFrom: EpochMs | undefined;
  private ready: Promise<void> | undefined;
  private revision = 0;
  /** A call that was under way when counting began may since have passed the limit. */
  private isUnsettled = false;
  private reconciledAt = -Infinity;
  private saving: NodeJS.Timeout | null = null;
  private reconciling: NodeJS.Timeout | null = null;
  private isUnsaved = false;
  private saveProblem = '';

  /** `wasOn` says that no call can have passed uncounted since the ledger was saved. */
  constructor(
    private readonly parts: SpendingParts,
    { wasOn }: { wasOn: boolean },
  ) {
    const saved = readLedger(parts.dataDir);
    this.ledger = new Ledger(saved);
    if (saved && wasOn) {
      this.countsFrom = Date.now();
      this.ready = Promise.resolve();
    }
    void this.reconcile();
    // The file takes its room now, while there is some.
    this.save();
  }

  async spenderOf(head: RequestHead, readPrompt: () => Prompt | null): Promise<Spender> {
    this.countsFrom ??= Date.now();
    await (this.ready ??= this.reconcileInTime());
    if (this.isUnsettled) await this.reconcileInTime();
    if (performance.now() - this.reconciledAt > RECONCILE_INTERVAL) void this.reconcile();
    const { ledger } = this;
    const { account, historyKey } = this.accountOf(head, readPrompt);
    account.lastAt = Date.now();
    return {
      standing: () => {
        ledger.turnTo(startOfToday());
        const { id, title } = account;
        const { dayStart, today } = ledger;
        return { id, title, session: spentBy(account).total, dayStart, today };
      },
      charge: (answered) => this.charge(account, historyKey, answered),
      ownLimit: () => account.limitUsd,
      setOwnLimit: (limitUsd) => {
        account.limitUsd = limitUsd;
        this.save();
      },
    };
  }

  historyChanged(): void {
    if (this.reconciling) return;
    const wait = Math.min(CHANGE_DELAY, this.reconciledAt + CHANGE_DELAY - performance.now());
    this.reconciling = setTimeout(
      () => {
        this.reconciling = null;
        if (this.reconciledAt === Infinity) this.historyChanged();
        else void this.reconcile();
      },
      Math.max(0, wait),
    ).unref();
  }

  close(): void {
    if (this.reconciling) clearTimeout(this.reconciling);
    if (this.saving) clearTimeout(this.saving);
    if (this.isUnsaved) this.write();
  }

  /** A request joins a session as the index would have it: by its headers, its history or its peer. */
  private accountOf(head: RequestHead, readPrompt: () => Prompt | null) {
    const { ledger } = this;
    const journalIds = identitiesOf(head.headers).map(journalIdOf);
    if (journalIds.length > 0) {
      const account = journalIds.map((id) => ledger.find(id)).find(Boolean) ?? ledger.open();
      ledger.addNames(account, journalIds);
      return { account, historyKey: undefined };
    }
    const prompt = readPrompt();
    const lineage = prompt && lineageOf(prompt);
    const peerName = journalIdOf(peerOf(head));
    const ofPeer = ledger.find(peerName);
    const recent = ofPeer && Date.now() - ofPeer.lastAt <= SAME_SESSION_GAP ? ofPeer : undefined;
    const continued = lineage && findContinued(lineage, (key) => ledger.find(key));
    const account = continued?.target ?? recent ?? ledger.open();
    ledger.addNames(account, [peerName, ...(lineage?.offers ?? [])]);
    return { account, historyKey: lineage?.historyKey ?? null };
  }

  /** `historyKey` is undefined for a request that its headers name. */
  private async charge(
    account: Account,
    historyKey: string | null | undefined,
    call: AnsweredRequest,
  ) {
    const { head, status, response, subscription, startedAt } = call;
    const route = routeOfRequest(head);
    if (!route) return;
    const prompt = promptIn(head, () => call.body);
    const bytes = { status, body: response, arrivals: [], transport: 'http' } as const;
    const reply = parseReply(route.dialect, bytes, { prompt, subscription });
    const charge = chargeOf(head, call.named ?? prompt?.model ?? null, reply);
    const { price } = priceOf(charge, startedAt, await this.parts.pricer());

    const { ledger } = this;
    ledger.turnTo(startOfToday());
    ledger.charge(account, subscription ? 'subscription' : 'metered', price?.totalUsd ?? 0);
    if (historyKey !== undefined) ledger.addNames(account, replyKeysOf(historyKey, reply));
    account.lastAt = Date.now();
    this.save();
  }

  private async reconcileInTime(): Promise<void> {
    const isDone = await Promise.race([
      this.reconcile().then(() => true),
      sleep(PATIENCE, false, { ref: false }),
    ]);
    // An index that does not answer must not hold up every call.
    if (!isDone) this.isUnsettled = false;
  }

  private async reconcile(): Promise<void> {
    const { ledger } = this;
    const dayStart = startOfToday();
    this.reconciledAt = Infinity;
    try {
      const query = {
        before: this.countsFrom ?? Date.now(),
        dayStart,
        changedSince: this.revision,
      };
      const { sessions, isUnsettled, revision } = await this.parts.history.spend(query);
      if (dayStart !== startOfToday()) return;
      ledger.turnTo(dayStart);
      ledger.reconcile(sessions);
      this.revision = revision;
      this.isUnsettled = isUnsettled;
      if (sessions.length > 0) this.save();
    } catch (error) {
      this.parts.logger.warn(`Budgets could not read earlier spend: ${messageOf(error)}`);
    } finally {
      this.reconciledAt = performance.now();
    }
  }

  /** At once, unless it has just done so. */
  private save(): void {
    this.isUnsaved = true;
    if (this.saving) return;
    this.write();
    this.saving = setTimeout(() => {
      this.saving = null;
      if (this.isUnsaved) this.save();
    }, SAVE_INTERVAL);
  }

  private write(): void {
    this.isUnsaved = false;
    try {
      writeLedger(this.parts.dataDir, this.ledger.toSaved());
    } catch (error) {
      const problem = `A restart would forget what budgets have counted: ${messageOf(error)}`;
      if (problem !== this.saveProblem) this.parts.logger.warn(problem);
      this.saveProblem = problem;
    }
  }
}

function startOfToday(): EpochMs {
  return new Date().setHours(0, 0, 0, 0);
}
