import type { ServerResponse } from 'node:http';
import type { RulesStatus } from '../model/rules';
import type { Accepted } from '../relay/accepted';
import type { RuleSet } from '../relay/rule-set';
import type { Answer } from './answer';
import { Breakpoints } from './breakpoints';
import { Budgets } from './budgets';
import type { CreateDecoder, RuledCall } from './call';
import { RuledExchange } from './exchange';
import { Faults } from './faults';
import { ModelMappings } from './model-mappings';
import { Replays } from './replay';
import type { Rule, RuleSources } from './rule';
import { SubagentRoutes } from './subagent-routes';
import { UpstreamOptionsRule } from './upstreams';

export { NotHeldError } from './breakpoints';
export type { HiddenBody, RuleSources } from './rule';

export class Rules implements RuleSet {
  readonly breakpoints: Breakpoints;
  readonly upstreams: UpstreamOptionsRule;
  readonly createDecoder: CreateDecoder;
  readonly budgets: Budgets;
  readonly #replays: Replays;
  /** In the order that they see a request. Its answer passes them in reverse. */
  readonly #all: Rule[];
  readonly #listeners: (() => void)[] = [];
  /** The rules that are on for every origin. The relay asks on each call. */
  #namesOn = '';

  constructor(private readonly sources: RuleSources) {
    this.createDecoder = sources.createDecoder;
    this.breakpoints = new Breakpoints(sources, () => this.changed());
    this.upstreams = new UpstreamOptionsRule(sources);
    this.budgets = new Budgets(sources);
    this.#replays = new Replays(sources);
    this.#all = [
      new Faults(sources),
      this.breakpoints,
      this.#replays,
      new SubagentRoutes(sources),
      new ModelMappings(sources),
      this.upstreams,
      // Last, since a login's call is billed by use once it has another key or upstream.
      this.budgets,
    ];
  }

  /** Takes in a change of settings. */
  changed(): void {
    this.budgets.changed();
    const on = this.#all.filter((rule) => rule !== this.#replays && rule.isOn);
    const names = on.map(({ name }) => name).join(', ');
    if (names !== this.#namesOn) this.sources.logger.info(`Rules that are on: ${names || 'none'}.`);
    this.#namesOn = names;
    for (const listener of this.#listeners) listener();
    this.sources.onStatus();
  }

  historyChanged(): void {
    this.budgets.historyChanged();
  }

  /** Saves what rules must remember. */
  close(): void {
    this.budgets.close();
  }

  onChange(listener: () => void): void {
    this.#listeners.push(listener);
  }

  appliesTo({ origin }: Accepted): boolean {
    return this.#namesOn !== '' || origin?.replay !== undefined;
  }

  serve(accepted: Accepted, response: ServerResponse, passOn: (passed: Accepted) => void): void {
    new RuledExchange(accepted, response, this, this.sources.logger).start(passOn);
  }

  needsBody(call: RuledCall): boolean {
    const isOn = (rule: Rule) =>
      rule === this.#replays ? call.accepted.origin?.replay !== undefined : rule.isOn;
    return this.#all.some((rule) => isOn(rule) && !rule.onlyWatches?.(call));
  }

  async apply(call: RuledCall): Promise<Answer | undefined> {
    for (const rule of this.#all) {
      // A process may outlive its replay, and must not reach the provider then either.
      const answer = rule.isOn || rule === this.#replays ? await rule.apply(call) : undefined;
      if (!answer) continue;
      // Nothing is sent, so what the others prepared does not happen.
      call.marks = call.marks.filter((mark) => [rule.name, 'breakpoints'].includes(mark.rule));
      return answer;
    }
    return undefined;
  }

  status(): RulesStatus | undefined {
    const on = this.#all.filter(({ isOn }) => isOn).map(({ name }) => name);
    if (on.length === 0) return undefined;
    const { holdsNext, held } = this.breakpoints;
    return { on, holdsNext, held, alerts: this.budgets.alerts };
  }
}
