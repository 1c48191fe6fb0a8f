import * as vscode from 'vscode';
import {
  describeFound,
  foundToOffer,
  TRANSCRIPT_ANSWERS,
  TRANSCRIPT_OFFER,
  type TranscriptMode,
} from '../../model/transcript-choice';
import { command, execute, setContext } from '../common/commands';
import { isFirstTime, notify, type Buttons } from '../common/notify';
import { settings, transcriptsSetting } from '../common/settings';
import type { EngineLink } from '../engine/link';
import type { Feature } from '../services';

/** The answer goes to `config.yaml`, so that it holds for every editor and for the CLI. */
async function choose(link: EngineLink, value: TranscriptMode): Promise<void> {
  if (transcriptsSetting() === undefined) {
    await link.api.send('PATCH /api/settings', { body: { key: 'transcripts', value } });
  } else await settings().update('transcripts', value, vscode.ConfigurationTarget.Global);
}

async function pick(link: EngineLink): Promise<TranscriptMode | undefined> {
  const { transcripts } = await link.api.get('/api/status');
  const items = TRANSCRIPT_ANSWERS.map((answer) => {
    return { ...answer, description: answer.mode === transcripts?.mode ? 'current' : undefined };
  });
  const title = transcripts?.found ? describeFound(transcripts.found) : undefined;
  const placeHolder = "Read the agents' own transcripts?";
  return (await vscode.window.showQuickPick(items, { title, placeHolder }))?.mode;
}

export const transcriptsCommand: Feature = ({ link }) => [
  command('tracepane.readTranscripts', async (given?: unknown) => {
    const mode = TRANSCRIPT_ANSWERS.find(({ mode }) => mode === given)?.mode ?? (await pick(link));
    if (mode) await choose(link, mode);
  }),
];

/** One notice says what Tracepane records and, where agents have saved sessions, offers those. */
export const firstRunNotice: Feature = ({ context, capture, link, dataDir }) => {
  const recording =
    'Tracepane records the prompts, replies and tool calls of agents that you run in ' +
    `terminals, with credentials masked. They stay on this machine, in ${dataDir}.`;
  const answers: Buttons = {};
  for (const { mode, label } of TRANSCRIPT_ANSWERS) {
    answers[label] = async () => {
      await choose(link, mode);
      if (mode !== 'off') await execute('tracepane.sessions.focus');
    };
  }
  let hasSpoken = false;

  function speak(): void {
    const { transcripts } = link.status ?? {};
    const isCounting = transcripts?.mode === 'ask' && transcripts.found === null;
    if (hasSpoken || capture.state.kind !== 'on' || !link.status || isCounting) return;
    hasSpoken = true;
    const isNew = isFirstTime(context.globalState, 'notice.firstRun');
    const found = foundToOffer(transcripts);
    if (found > 0 && isFirstTime(context.globalState, 'notice.transcripts')) {
      const offer = `${describeFound(found)} ${TRANSCRIPT_OFFER}`;
      notify('info', isNew ? `${recording} ${offer}` : offer, answers);
    } else if (isNew) {
      notify('info', recording, {
        'Open Trace Panel': () => execute('tracepane.openPanel'),
        'Open Uncaptured Terminal': () => execute('tracepane.openUncapturedTerminal'),
      });
    }
  }

  return [
    capture.onDidChange(speak),
    link.onEvent((event) => {
      if (event.type !== 'status') return;
      setContext('tracepane.offersTranscripts', foundToOffer(event.status.transcripts) > 0);
      speak();
    }),
  ];
};
