import { Argument, Command } from 'commander';
import { plural } from '../../model/format';
import {
  describeFound,
  describeTranscripts,
  foundToOffer,
  TRANSCRIPT_MODES,
  type TranscriptMode,
  type TranscriptStatus,
} from '../../model/transcript-choice';
import { caughtUp, withEngine } from '../engine';
import { withPathOptions, type HistoryFlags } from '../options';
import { printJson } from '../output';

const ANSWERS = [
  '  tracepane transcripts on        Read them, and new ones from any terminal',
  '  tracepane transcripts figures   Keep their cost and tokens, without the text',
  '  tracepane transcripts off       Read none',
];

/** The lines that offer the sessions that were found, until the user has answered. */
export function transcriptOffer(status: TranscriptStatus | undefined): string[] {
  const found = foundToOffer(status);
  return found > 0 ? [describeFound(found), ...ANSWERS] : [];
}

async function run(value: TranscriptMode | undefined, flags: HistoryFlags & { json?: boolean }) {
  await withEngine(flags, async (engine) => {
    if (value) {
      await engine.api.send('PATCH /api/settings', { body: { key: 'transcripts', value } });
      await caughtUp(engine);
    }
    const { transcripts } = await engine.status();
    if (!transcripts) throw new Error('The running engine is too old to read transcripts.');
    if (flags.json) {
      printJson(transcripts);
      return;
    }
    const answers = foundToOffer(transcripts) > 0 ? ANSWERS : [];
    console.log([...describeTranscripts(transcripts), ...answers].join('\n'));
    if (value !== 'on' && value !== 'figures') return;
    const { total } = await engine.api.get('/api/sessions', { limit: 1 });
    console.log(
      `History now holds ${plural(total, 'session')}. List them with: tracepane sessions`,
    );
  });
}

export function transcriptsCommand(): Command {
  return withPathOptions(new Command('transcripts'))
    .summary("read the agents' own transcripts, or stop")
    .description(
      'Say whether to read the transcripts that Claude Code, Codex, Gemini CLI and OpenCode save. ' +
        'The answer is saved in config.yaml. With none, print what is in force.',
    )
    .addArgument(new Argument('[mode]', '"figures" keeps no text').choices(TRANSCRIPT_MODES))
    .option('--json', 'print the state as JSON')
    .action(run);
}
