import { byAmount, NO_AMOUNT } from '../model/amount';
import type { Charge, Source } from '../model/profile';
import type { Call } from '../model/trace';
import type { Tokens, Usd } from '../model/units';
import { totalTokens } from '../model/usage';
import { addTo, bandsOf, chargePieces } from './bands';
import { pathOf, type Piece } from './piece';
import type { MeasuredCall, MeasuredSession } from './session';

/** Less than this is left over from adding floats, not from any work. */
const ROUNDING_USD = 1e-12;

/** Pieces with equal keys are told as one. Each tool result stands alone, to lead to its call. */
export function keyOf({ kind, group, name, toolCallId }: Source): string {
  return JSON.stringify([kind, group, name, toolCallId]);
}

interface Tab {
  charge: Charge;
  lastPayer: Call | null;
}

/** The charges of one agent. */
class Account {
  readonly tabs = new Map<string, Tab>();
  private readonly byPiece = new Map<Piece, Tab>();

  constructor(
    private readonly session: MeasuredSession,
    private readonly agentId: string,
  ) {}

  add(measured: MeasuredCall): void {
    const { call, reading, step } = measured;
    if (!reading.meter || !call.usage) return;
    let leftUsd = call.costUsd ?? call.estimatedUsd ?? 0;
    chargePieces(measured, bandsOf(reading.meter), this.session.sizes, (piece, usd, tokens) => {
      const tab = this.byPiece.get(piece) ?? this.open(piece, measured, tokens);
      pay(tab, call, usd, tokens);
      leftUsd -= usd;
    });

    const payForWork = (kind: 'output' | 'server', usd: Usd, tokens: Tokens) => {
      const group = call.purpose ?? (call.kind === 'compaction' ? 'compaction' : null);
      const tab = this.tabFor({ kind, group, name: null, callId: call.id, step, toolCallId: null });
      tab.charge.tokens += tokens;
      pay(tab, call, usd, tokens);
      leftUsd -= usd;
    };
    const { output } = reading.meter.pass.usage;
    if (output > 0) payForWork('output', output * reading.meter.rates.output, output);
    const otherTokens = Math.max(0, totalTokens(call.usage) - measured.tokens - output);
    if (leftUsd > ROUNDING_USD || otherTokens > 0)
      payForWork('server', Math.max(0, leftUsd), otherTokens);
  }

  private open(piece: Piece, carrier: MeasuredCall, tokens: Tokens): Tab {
    const tab = this.tabFor(this.session.sourceOf(piece, carrier));
    tab.charge.tokens += tokens;
    this.byPiece.set(piece, tab);
    return tab;
  }

  private tabFor(origin: Source): Tab {
    const key = keyOf(origin);
    let tab = this.tabs.get(key);
    if (!tab) {
      const { agentId } = this;
      const source = [this.session.agentName(agentId), ...pathOf(origin)].join(' › ');
      const counts = { tokens: 0, billedTokens: 0, callCount: 0 };
      tab = { charge: { source, ...NO_AMOUNT, agentId, ...origin, ...counts }, lastPayer: null };
      this.tabs.set(key, tab);
    }
    return tab;
  }
}

function pay(tab: Tab, call: Call, usd: Usd, tokens: Tokens): void {
  addTo(tab.charge, call, usd);
  tab.charge.billedTokens += tokens;
  if (tab.lastPayer !== call) tab.charge.callCount++;
  tab.lastPayer = call;
}

/** Charges the cost of every call to what it carried and what it wrote. */
export function attribute(session: MeasuredSession): Charge[] {
  const accounts = new Map<string, Account>();
  for (const measured of session.calls) {
    const { agentId } = measured.call;
    const account = accounts.get(agentId) ?? new Account(session, agentId);
    accounts.set(agentId, account);
    account.add(measured);
  }
  const charges = [...accounts.values()].flatMap(({ tabs }) =>
    [...tabs.values()].map((tab) => tab.charge),
  );
  for (const charge of charges) {
    charge.tokens = Math.round(charge.tokens);
    charge.billedTokens = Math.round(charge.billedTokens);
  }
  return charges.sort(
    (first, second) => byAmount(first, second) || second.billedTokens - first.billedTokens,
  );
}
