import { existsSync, readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DAY } from '../../../src/model/units';
import { ClaudeTranscript } from '../../support/claude-transcript';
import { temporaryDirectory } from '../../support/environment';

const SESSION_CALLS = [5, 20, 40, 60, 100, 125, 350];
const SUBAGENT_CALLS = 15;
/** In characters. With these, a call takes about 10 KB, as in real transcripts. */
const RESULT_SIZES = [150, 300, 600, 1200, 2500, 4500, 15_500];
const WORDS = `const return await token refresh session import from function if else value index
  error test expect user the of a to is file config string number null = => { } ( ) ; . ,`.split(
  /\s+/,
);

export interface TranscriptYear {
  configDir: string;
  calls: number;
  bytes: number;
  /** The calls of the sessions that began since `weekFrom`. */
  weekCalls: number;
  weekFrom: number;
}

let seed = 1;

function random(below: number): number {
  seed = (Math.imul(seed, 1_664_525) + 1_013_904_223) >>> 0;
  return Math.floor((seed / 2 ** 32) * below);
}

const SOURCE = Array.from({ length: 2_000_000 }, (_, at) => {
  const word = random(8) === 0 ? `name${random(50_000).toString(36)}` : WORDS[random(WORDS.length)];
  return at % 9 === 0 ? `\n  ${word}` : word;
}).join(' ');

function text(length: number): string {
  const start = random(SOURCE.length - length);
  return SOURCE.slice(start, start + length);
}

const SHAPE = {
  system: [{ type: 'text', text: text(10_000) }],
  tools: Array.from({ length: 12 }, (_, at) => ({ name: `Tool${at}`, description: text(3000) })),
};

function work(transcript: ClaudeTranscript, calls: number, task: string): number {
  transcript.prompt(task);
  for (let call = 1, context = 15_000; call <= calls; call++) {
    const result = text(RESULT_SIZES[random(RESULT_SIZES.length)]);
    const [name, input] =
      call % 2 === 0
        ? ['Read', { file_path: `/work/src/file-${random(500)}.ts` }]
        : ['Bash', { command: `npm test -- ${text(40)}` }];
    const added = Math.round(result.length / 4) + 100;
    const usage = { cache_read_input_tokens: context, cache_creation_input_tokens: added };
    const endsTurn = call % 12 === 0 || call === calls;
    const tool = endsTurn ? undefined : { name, input, result };
    transcript.step({ text: text(250), tool, usage: { ...usage, input_tokens: 3 } });
    if (endsTurn && call < calls) transcript.prompt(text(200));
    context += added;
  }
  const { path, at } = transcript.write();
  utimesSync(path, new Date(at), new Date(at));
  return statSync(path).size;
}

/** A year of Claude Code's transcripts, evenly spread. Those of the last quarter hold their requests. */
export function transcriptYear(calls: number): TranscriptYear {
  const cache = process.env.TRACEPANE_BENCH_CACHE;
  const configDir = join(cache ?? temporaryDirectory(), `transcripts-${calls}`);
  const summary = join(configDir, 'year.json');
  if (existsSync(summary)) return JSON.parse(readFileSync(summary, 'utf8'));

  const end = Date.now() - DAY / 8;
  const year = { configDir, calls: 0, bytes: 0, weekCalls: 0, weekFrom: end - 7 * DAY };
  for (let number = 0; year.calls < calls; number++) {
    const age = year.calls / calls;
    const startAt = end - age * 365 * DAY;
    const options = { startAt, workspace: `/work/project-${number % 12}` };
    const shape = age < 1 / 4 ? SHAPE : undefined;
    const before = year.calls;
    const main = new ClaudeTranscript(configDir, { ...options, shape });
    const own = SESSION_CALLS[number % SESSION_CALLS.length];
    for (let agent = 0; agent < Math.floor(own / 60); agent++) {
      const place = { sessionId: main.sessionId, agentId: `a${number}x${agent}` };
      const later = { ...options, ...place, shape, startAt: startAt + 10_000 };
      year.bytes += work(new ClaudeTranscript(configDir, later), SUBAGENT_CALLS, text(400));
      year.calls += SUBAGENT_CALLS;
    }
    year.bytes += work(main, own, `Task ${number}: ${text(150)}`);
    year.calls += own;
    if (startAt >= year.weekFrom) year.weekCalls += year.calls - before;
  }
  writeFileSync(summary, JSON.stringify(year));
  return year;
}
