import { canBeChanged, type RuledCall } from '../call';
import { changeModel, NAMED_IN_URL } from '../model-name';
import { entryOf, type Rule, type RuleSources } from '../rule';

/** Sends the calls for one model to another of the same provider, token counts included. */
export class ModelMappings implements Rule {
  readonly name = 'modelMappings';

  constructor(private readonly sources: RuleSources) {}

  get isOn(): boolean {
    return Object.keys(this.sources.settings().modelMappings).length > 0;
  }

  apply(call: RuledCall): undefined {
    if (!call.route || !call.canBeReadBy(this.name)) return;
    const asked = call.model;
    const mapped = entryOf(this.sources.settings().modelMappings, asked);
    if (asked === null || mapped === undefined || mapped === asked) return;

    if (call.route.dialect === 'gemini') {
      call.mark(this.name, 'Not applied: Gemini calls are not mapped.');
    } else if (call.json?.model !== asked) {
      call.mark(this.name, NAMED_IN_URL);
    } else if (canBeChanged(call, this.name)) {
      changeModel(call, mapped);
      call.mark(this.name, `${asked} → ${mapped}`);
    }
  }
}
