import { createHmac, randomBytes } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { Spawn } from '../../clients';
import type { RequestFacts } from '../../facts/facts';
import type { ReplyOutline } from '../../facts/outline';
import type { ToolUseBlock } from '../../model/message';

/** Opens each stand-in. It is a control character, so no one types it. */
const STAND_IN_MARK = '\u001f';
const STAND_IN_LENGTH = 16;
const REMEMBERED_SPAWNS = 200;

/**
 * Replaces the texts that a trace compares with marks that are equal where the texts are. The key
 * is never stored, so a guess at a text cannot be tested against its mark.
 */
export class StandIns {
  private readonly key = randomBytes(32);
  /** The task of each recent tool use that started a subagent. */
  private readonly spawns = new LRUCache<string, { task: string }>({ max: REMEMBERED_SPAWNS });

  request({ typed, taskTexts, results }: RequestFacts) {
    return {
      typed: typed.map((text) => this.of(text)),
      taskTexts: taskTexts.flatMap((text) => [this.of(text), ...this.tasksWithin(text)]),
      results: results.map((result) => {
        // In any other tool's result, what looks like an agent's name is only text.
        const isOfSpawn = this.spawns.has(result.wireId ?? '');
        return { ...result, spawnedAgent: isOfSpawn ? result.spawnedAgent : null };
      }),
    };
  }

  toolUse({ id, name }: ToolUseBlock, spawn: Spawn | null): ReplyOutline['toolUses'][number] {
    if (!spawn) return { id, name, spawn };
    const task = spawn.task?.trim() ?? '';
    this.spawns.set(id ?? this.of(task), { task });
    return { id, name, spawn: { ...spawn, task: task === '' ? null : this.of(task) } };
  }

  /** Some clients wrap a subagent's task in words of their own. */
  private tasksWithin(text: string): string[] {
    return [...this.spawns.values()].flatMap(({ task }) => {
      return task !== '' && text.includes(task) ? `${STAND_IN_MARK}holds${this.of(task)}` : [];
    });
  }

  private of(text: string): string {
    const digest = createHmac('sha256', this.key).update(text.trim()).digest('hex');
    return STAND_IN_MARK + digest.slice(0, STAND_IN_LENGTH);
  }
}
