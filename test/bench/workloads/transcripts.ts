import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Breakdown, CallFigures } from '../../../src/model/analytics';
import type { SessionList, Status } from '../../../src/model/api';
import { DAY, SECOND } from '../../../src/model/units';
import { totalTokens } from '../../../src/model/usage';
import { startTestEngine, type TestEngine } from '../../support/engine';
import { cleanEnvironment, temporaryDirectory } from '../../support/environment';
import { peakMemoryMb, REPORT_PEAK_MEMORY } from '../harness/peak-memory';
import type { Figure } from '../harness/report';
import { withRig, type Rig } from '../harness/rig';
import { medianOfRounds, percentile } from '../harness/rounds';
import { MB, Target } from '../harness/target';
import { transcriptYear, type TranscriptYear } from '../harness/transcript-year';
import { idleCpuPercentOf, pausesOfStream } from './scale';

const CALLS = 100_000;
const CCUSAGE = 'ccusage@20.0.24';

/** The tool that people use for this. It keeps nothing, so every question takes it this long. */
async function ccusage({ configDir }: TranscriptYear) {
  const folder = temporaryDirectory();
  execFileSync('npm', ['install', '--silent', '--ignore-scripts', '--prefix', folder, CCUSAGE]);
  const env = cleanEnvironment(folder, { CLAUDE_CONFIG_DIR: configDir });
  return medianOfRounds(async () => {
    const startedAt = performance.now();
    const args = ['claude', 'monthly', '--offline', '--json'];
    const report = execFileSync(join(folder, 'node_modules/.bin/ccusage'), args, { env });
    const seconds = (performance.now() - startedAt) / SECOND;
    return { seconds, tokens: Number(JSON.parse(report.toString()).totals.totalTokens) };
  });
}

async function start({ configDir }: TranscriptYear, { direct }: Rig, dataDir?: string) {
  const env = { ...REPORT_PEAK_MEMORY, CLAUDE_CONFIG_DIR: configDir, TRACEPANE_TRANSCRIPTS: 'on' };
  const engine = await startTestEngine({ upstream: direct.baseUrl, dataDir, env });
  return { engine, relay: new Target(engine.baseUrl('anthropic').replace(/\/$/, ''), engine.pid) };
}

async function readSessions(engine: TestEngine, limit: number) {
  const { sessions } = await engine.api<SessionList>(`/api/sessions?limit=${limit}`);
  return sessions.filter(({ transcriptCalls }) => transcriptCalls > 0);
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}

async function listsWeek(engine: TestEngine, { weekFrom, weekCalls }: TranscriptYear) {
  const sessions = await readSessions(engine, 100);
  const ofWeek = sessions.filter(({ startedAt }) => Date.parse(startedAt) >= weekFrom);
  return sum(ofWeek.map(({ callCount }) => callCount)) >= weekCalls;
}

/** Starts on an empty data directory, and streams through it and the pipe until all is read. */
async function firstStart(year: TranscriptYear, rig: Rig) {
  const startedAt = performance.now();
  const elapsed = () => (performance.now() - startedAt) / SECOND;
  const { engine, relay } = await start(year, rig);
  const [pauses, pipePauses, progress] = [[] as number[], [] as number[], new Set<number>()];
  let weekSeconds: number | undefined;
  for (let isDone = false; !isDone;) {
    const [ours, pipes] = await Promise.all([pausesOfStream(relay), pausesOfStream(rig.pipe)]);
    pauses.push(...ours);
    pipePauses.push(...pipes);
    if (weekSeconds === undefined && (await listsWeek(engine, year))) weekSeconds = elapsed();
    const reading = (await engine.api<Status>('/api/status')).transcripts?.reading;
    if (reading) progress.add(reading.done);
    isDone = !reading && progress.size > 0;
  }
  await engine.settled();
  const seconds = elapsed();
  assert.ok(progress.size > 1, 'Reading showed no progress.');
  const [pauseMs, pipePauseMs] = [percentile(pauses, 99), percentile(pipePauses, 99)];
  const peakMb = await peakMemoryMb(engine);
  return { dataDir: engine.dataDir, seconds, weekSeconds, pauseMs, pipePauseMs, peakMb };
}

async function costOf(engine: TestEngine, from: number, to: number) {
  const [first, last] = [from, to].map((time) => new Date(time).toISOString());
  const startedAt = performance.now();
  const route = `/api/analytics/calls?since=${first}&until=${last}`;
  const { total } = await engine.api<Breakdown<CallFigures>>(route);
  return {
    ms: performance.now() - startedAt,
    tokens: totalTokens(total.usage),
    calls: total.callCount,
  };
}

/** A year of Claude Code's transcripts, beside ccusage. */
export function transcripts(): Promise<Figure[]> {
  return withRig(async (rig) => {
    const year = transcriptYear(CALLS);
    const baseline = await ccusage(year);
    const first = await firstStart(year, rig);

    const ledgerSize = () => statSync(join(first.dataDir, 'transcripts.ledger')).size;
    const sizeBefore = ledgerSize();
    const restartedAt = performance.now();
    const { engine, relay } = await start(year, rig, first.dataDir);
    let reread = 0;
    for (let pending = 1; pending > 0;) {
      const status = await engine.api<Status>('/api/status');
      reread = Math.max(reread, status.transcripts?.reading?.total ?? 0);
      pending = status.pending;
    }
    const restartSeconds = (performance.now() - restartedAt) / SECOND;
    const end = year.weekFrom + 7.1 * DAY;
    const month = await medianOfRounds(() => costOf(engine, end - 30 * DAY, end));
    const all = await costOf(engine, end - 400 * DAY, end);
    assert.equal(all.calls, year.calls);
    assert.equal(all.tokens, baseline.tokens);
    const idlePercent = await idleCpuPercentOf(relay);
    await engine.stop();
    assert.equal(ledgerSize(), sizeBefore);

    const against = (measure: string, seconds: number, atMost: number): Figure => {
      return { measure, value: seconds, ratio: seconds / baseline.seconds, target: { atMost } };
    };
    return [
      {
        measure: `Transcripts of ${year.calls.toLocaleString('en')} calls (MB)`,
        value: year.bytes / MB,
      },
      {
        measure: 'ccusage: a monthly report, which the ratios are to (s)',
        value: baseline.seconds,
      },
      {
        measure: `Start until the newest week, ${year.weekCalls} calls, is listed (s)`,
        value: first.weekSeconds ?? Infinity,
        target: { atMost: 5 },
      },
      against('Start until all is read (s)', first.seconds, 15),
      { measure: 'Peak memory meanwhile (MB)', value: first.peakMb, target: { atMost: 300 } },
      {
        measure: 'Gap between events sent 10 ms apart meanwhile, p99 (ms)',
        value: first.pauseMs,
        pipe: first.pipePauseMs,
      },
      against("A month's cost (s)", month.ms / SECOND, 0.1),
      { measure: 'Restart until nothing is pending (s)', value: restartSeconds },
      { measure: 'Transcripts read again at that restart', value: reread, target: { atMost: 0 } },
      {
        measure: 'Processor use when idle (% of a core)',
        value: idlePercent,
        target: { atMost: 0.5 },
      },
    ];
  });
}
