import { hash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { CORRUPTIONS, type FaultSettings } from '../../model/rules';
import { withHeader, type Answer } from '../answer';
import type { RuledCall } from '../call';
import { meetsFilter } from '../request-filter';
import type { Rule, RuleSources } from '../rule';
import { canBeHit, injectFault, isApplicable } from './inject';

/** Spoils every Nth good reply on its way to the client. The record keeps the reply as it came. */
export class Faults implements Rule {
  readonly name = 'faults';
  /** The count starts again with new settings, so a seed always gives the same faults. */
  #run: { settings: FaultSettings; eligible: number } | undefined;

  constructor(private readonly sources: RuleSources) {}

  get isOn(): boolean {
    const isOn = this.sources.settings().faults.everyN !== undefined;
    if (!isOn) this.#run = undefined;
    return isOn;
  }

  apply(call: RuledCall): undefined {
    const settings = this.sources.settings().faults;
    if (!canBeHit(call) || !call.canBeReadBy(this.name)) return;
    if (!meetsFilter(call, settings.filter ?? '')) return;
    // Read now, since a later rule may translate the request.
    const hasTools = (call.prompt?.tools.length ?? 0) > 0;
    call.alterations.push((answer) => this.#alter(call, answer, settings, hasTools));
  }

  #alter(call: RuledCall, answer: Answer, settings: FaultSettings, hasTools: boolean): Answer {
    const { everyN = 1, seed = 0, modes = CORRUPTIONS } = settings;
    const applicable = modes.filter((mode) => isApplicable(mode, call, answer, hasTools));
    if (answer.status !== 200 || applicable.length === 0) return answer;

    if (!this.#run || !isDeepStrictEqual(this.#run.settings, settings)) {
      this.#run = { settings, eligible: 0 };
    }
    if (++this.#run.eligible % everyN !== 0) return answer;
    const number = this.#run.eligible / everyN;
    const draw = hash('sha256', `${seed} ${number}`, 'buffer').readUInt32BE();
    const mode = applicable[draw % applicable.length];
    if (mode === undefined) return answer;

    const id = `fault_${number}`;
    call.mark(this.name, `The client got ${mode} (${id}). The record has the reply before that.`);
    const faulty = injectFault(mode, call, answer, settings);
    const headers = withHeader(faulty.headers, 'cache-control', 'no-store');
    return {
      ...faulty,
      headers: [...headers, ['x-tracepane-fault', mode], ['x-tracepane-fault-id', id]],
    };
  }
}
