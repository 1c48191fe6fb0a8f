import { DAY, HOUR, MINUTE, SECOND, type EpochMs } from '../model/units';
import { Agent } from './agent';
import { API_SERVER, PIPELINE, STOREFRONT, type Project } from './content/projects';
import type { Exchange } from './exchange';
import { claudeCode } from './personas/claude-code';
import { codex } from './personas/codex';
import { geminiCli } from './personas/gemini-cli';
import { openCode } from './personas/opencode';
import type { Persona } from './personas/persona';
import { Quota } from './personas/quota';
import { reviewScript } from './personas/script';
import { Random } from './random';
import { Stage } from './stage';
import * as claude from './stories/claude-code';
import { marathon, messyAfternoon } from './stories/long-sessions';
import {
  codexWithHelpers,
  nightlyReview,
  oneTask,
  openCodeWithTask,
} from './stories/other-clients';

const SEED = 'tracepane';

type Story = (agent: Agent) => void;
type Booking = [startAt: EpochMs, Persona, model: string, Project, Story];

function perform([startAt, persona, model, project, story]: Booking, seed: string): Exchange[] {
  const stage = new Stage(persona, project, new Random(seed));
  story(new Agent(stage, model, startAt));
  return stage.exchanges.sort((first, second) => first.startedAt - second.startedAt);
}

function onBranch(project: Project, branch: string): Project {
  const { workspace: folder } = project;
  return { ...project, checkout: { repository: folder, worktree: folder, branch, folder } };
}

function bookingsBefore(now: EpochMs): Booking[] {
  const midnight = new Date(now).setHours(0, 0, 0, 0);
  const on = (daysAgo: number, hour: number) => Math.round(midnight - daysAgo * DAY + hour * HOUR);
  const [claudePlan, claudeKey] = [claudeCode(new Quota()), claudeCode(null)];
  const [codexPlan, codexKey] = [codex(new Quota()), codex(null)];
  return [
    [
      on(6, 9.7),
      claudePlan,
      'claude-sonnet-5-6',
      onBranch(API_SERVER, 'billing-webhooks'),
      claude.quickFix,
    ],
    [on(6, 14.2), geminiCli, 'gemini-3.1-pro-preview', onBranch(PIPELINE, 'main'), oneTask(2, 9)],
    [on(5, 10.4), codexPlan, 'gpt-5.6-sol', onBranch(PIPELINE, 'faster-loads'), codexWithHelpers],
    [
      on(5, 16.1),
      claudePlan,
      'claude-opus-5-6',
      onBranch(STOREFRONT, 'fix/checkout-layout'),
      claude.fromScreenshot,
    ],
    [
      on(4, 11.6),
      claudeKey,
      'claude-opus-5-6',
      onBranch(STOREFRONT, 'fix/checkout-layout'),
      claude.overLunch,
    ],
    [on(3, 7.05), reviewScript, 'claude-sonnet-5', onBranch(API_SERVER, 'main'), nightlyReview],
    [
      on(3, 13.3),
      openCode,
      'deepseek-v4-pro',
      onBranch(STOREFRONT, 'product-search'),
      openCodeWithTask,
    ],
    [
      on(2, 9.9),
      claudeKey,
      'claude-sonnet-5-6',
      onBranch(PIPELINE, 'faster-loads'),
      claude.outOfCredit,
    ],
    // The catalogue has no price for this model, so it shows an estimate.
    [
      on(2, 15.5),
      codexKey,
      'gpt-6.2-sol',
      onBranch(API_SERVER, 'billing-webhooks'),
      oneTask(4, 12),
    ],
    [
      on(1, 13.1),
      claudePlan,
      'claude-opus-4-5',
      onBranch(API_SERVER, 'billing-webhooks'),
      messyAfternoon,
    ],
    [
      now - 3 * HOUR,
      codexPlan,
      'gpt-5.6-terra',
      onBranch(STOREFRONT, 'product-search'),
      oneTask(4, 14),
    ],
    [
      now - 55 * MINUTE,
      claudeKey,
      'claude-opus-5-6',
      onBranch(API_SERVER, 'fix/auth'),
      claude.teamEffort,
    ],
    [
      now - 40 * SECOND,
      claudePlan,
      'claude-opus-5-6',
      onBranch(API_SERVER, 'invoice-pages'),
      claude.inProgress,
    ],
  ];
}

/** A week of calls, oldest first. Its last session runs on past `now`. */
export function demoWeek(now: EpochMs): Exchange[] {
  return bookingsBefore(now).flatMap((booking, index) => perform(booking, `${SEED} ${index}`));
}

/** One Claude Code session of exactly this many calls, with subagents and compactions. */
export function longSession(calls: number, startAt: EpochMs): Exchange[] {
  const story: Story = (agent) => marathon(agent, calls);
  const booking: Booking = [startAt, claudeCode(null), 'claude-opus-5-6', API_SERVER, story];
  return perform(booking, `${SEED} ${calls} calls`).slice(0, calls);
}
