import type { ToolDuration } from '../../../model/transcript';
import type { EpochMs } from '../../../model/units';
import { asObject, asString, type Json } from '../../../util/json';
import type { TranscriptMark } from '../../transcripts/source';
import { claudeCode } from '..';

type ToolEnd = Extract<TranscriptMark['event'], { type: 'tool-end' }>;

/** The tools of one agent since its latest request. Each has a row for its use and one for its result. */
export class OpenTools {
  private readonly uses = new Map<string, { name: string; at: EpochMs }>();
  private durations: ToolDuration[] = [];
  private ends: ToolEnd[] = [];

  add(blocks: Json[], at: EpochMs): void {
    for (const block of blocks.map((each) => asObject(each) ?? {})) {
      const id = asString(block.id ?? block.tool_use_id) ?? '';
      if (block.type === 'tool_use') this.uses.set(id, { name: asString(block.name) ?? '', at });
      const use = block.type === 'tool_result' && this.uses.get(id);
      if (!use) continue;
      this.uses.delete(id);
      this.durations.push({
        name: use.name,
        durationMs: Math.max(0, at - use.at),
        isInferred: true,
      });
      if (claudeCode.isDeclined?.(asString(block.content) ?? '')) continue;
      this.ends.push({ type: 'tool-end', id, isError: block.is_error === true, at });
    }
  }

  /** For the request that carries the results, in their order. */
  takeDurations(): ToolDuration[] {
    this.ends = [];
    return this.durations.splice(0);
  }

  /** Those that no request has carried so far. */
  takeEnds(): ToolEnd[] {
    return this.ends.splice(0);
  }
}
