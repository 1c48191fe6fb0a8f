import type { Block } from '../../model/message';
import type { Metering } from '../../model/usage';
import { asArray, asObject, asString, type Json, type JsonObject } from '../../util/json';
import { appendBlocks } from '../blocks';
import type { ReplyContent, ReplyReader } from '../dialect';
import { asCount, asText, objectsOf, overlay, without } from '../fields';
import { billedSearches, mediaIn } from '../gemini/usage';
import { inclusiveMetering } from '../metering';
import { blocksOf, speakerOf } from './steps';

const UNFINISHED = new Set<unknown>([undefined, 'queued', 'in_progress']);

function meteringOf(interaction: JsonObject, steps: JsonObject[]): Metering | null {
  const wire = asObject(interaction.usage) ?? {};
  const prompt = asCount(wire.total_input_tokens);
  if (prompt === undefined) return null;
  const reasoning = asCount(wire.total_thought_tokens);
  const metering = inclusiveMetering({
    prompt: prompt + (asCount(wire.total_tool_use_tokens) ?? 0),
    cacheRead: asCount(wire.total_cached_tokens),
    output: (asCount(wire.total_output_tokens) ?? 0) + (reasoning ?? 0),
    reasoning,
    media: {
      prompt: mediaIn(wire.input_tokens_by_modality),
      cacheRead: mediaIn(wire.cached_tokens_by_modality),
      output: mediaIn(wire.output_tokens_by_modality),
    },
  });
  const counted = objectsOf(wire.grounding_tool_count).find(({ type }) => type === 'google_search');
  const queries = steps
    .filter(({ type }) => type === 'google_search_call')
    .flatMap((step) => asArray(asObject(step.arguments)?.queries));
  const searches = asCount(counted?.count) ?? queries.length;
  return {
    ...metering,
    contextTokens: asCount(wire.initial_input_tokens) ?? prompt,
    webSearches: billedSearches(asString(interaction.model), searches),
    serviceTier: asString(interaction.service_tier),
  };
}

function append(step: JsonObject, field: string, part: Json | undefined): void {
  const parts = asArray(step[field]);
  parts.push(part ?? null);
  step[field] = parts;
}

export class InteractionReader implements ReplyReader {
  private interaction: JsonObject = {};
  private readonly streamed = new Map<Json | undefined, JsonObject>();
  private finished = false;

  read(event: JsonObject): boolean {
    const { event_type: type, index } = event;
    const usage = event.usage ?? asObject(event.metadata)?.total_usage ?? null;
    const isWholeBody = type === undefined && event.status !== undefined && event.id !== undefined;
    const interaction = isWholeBody ? event : asObject(event.interaction);
    this.interaction = overlay(
      this.interaction,
      interaction ?? { usage, status: event.status ?? null },
    );
    this.finished ||=
      isWholeBody || !UNFINISHED.has(this.interaction.status) || type === 'interaction.completed';

    const started = asObject(event.step);
    if (started) this.streamed.set(index, started);
    const delta = asObject(event.delta);
    if (delta) this.extendStep(index, delta);
    return Boolean(delta ?? started?.name) || this.wholeSteps().length > 0;
  }

  content(): ReplyContent {
    const { id, model, status } = this.interaction;
    const whole = this.wholeSteps();
    const steps = whole.length >= this.streamed.size ? whole : [...this.streamed.values()];
    const blocks: Block[] = [];
    appendBlocks(blocks, blocksOf(steps));
    return {
      id: asText(id) ?? null,
      model: asText(model) ?? null,
      blocks,
      stopReason: this.finished ? (asText(status) ?? null) : null,
      metering: meteringOf(this.interaction, steps),
      finished: this.finished,
    };
  }

  /** Steps may repeat what the client sent. The API's first version had `outputs` in their place. */
  private wholeSteps(): JsonObject[] {
    const generated = objectsOf(this.interaction.steps).filter(
      (step) => speakerOf(step) === 'assistant',
    );
    return [...generated, ...objectsOf(this.interaction.outputs)];
  }

  private extendStep(index: Json | undefined, delta: JsonObject): void {
    const type = asString(delta.type) ?? '';
    const step = this.streamed.get(index) ?? {
      type: type.startsWith('thought') ? 'thought' : 'model_output',
    };
    this.streamed.set(index, step);
    if (type === 'arguments_delta') {
      step.arguments = (asString(step.arguments) ?? '') + (asString(delta.arguments) ?? '');
    } else if (type === 'thought_summary') {
      append(step, 'summary', delta.content);
    } else if (step.type !== 'model_output') {
      this.streamed.set(index, overlay(step, without(delta, 'type')));
    } else if (!type.startsWith('text_annotation')) {
      append(step, 'content', delta);
    }
  }
}
