import { Command } from 'commander';
import { computeAnswer, type Answer, type Setting } from '../../assistant/answer';
import {
  activeProvider,
  consult,
  destinationOf,
  firstPrompt,
  lookupText,
  promptText,
} from '../../assistant/consult';
import { nearestQuestions, readQuestion } from '../../assistant/question';
import { sectionLines } from '../../assistant/section';
import { sessionIdOf } from '../../assistant/session-id';
import { dashboardLink, type EngineClient } from '../../attach';
import { inert, inertLines } from '../../launch/inert';
import type { ChatPrompt, ChatProvider, ChatToolCall } from '../../model/assistant';
import { relativePath } from '../../model/format';
import { withEngine, SESSION_ARGUMENT } from '../engine';
import { CommandError, EXIT } from '../exit-codes';
import { withHistoryOptions, type HistoryFlags } from '../options';
import { printJson } from '../output';

interface AskFlags extends HistoryFlags {
  session?: string;
  dryRun?: boolean;
  json?: boolean;
}

/** The innermost of the recorded workspaces that holds the current folder. */
function workspaceHere(workspaces: string[] = []): string {
  const here = process.cwd();
  const around = workspaces.filter((each) => each === here || relativePath(here, each) !== here);
  return around.sort((a, b) => b.length - a.length)[0] ?? here;
}

function offerOf(questions: string[]): string {
  return [
    'That is not a question that can be computed. These are the nearest:',
    ...questions.map((question) => `  ${inert(question)}`),
    'For other questions, connect a model: run "tracepane open" and choose Assistant, then Model.',
  ].join('\n');
}

function printComputed({ reading, sections, caveats }: Answer, engine: EngineClient): void {
  const parts = sections.map((section) => {
    return sectionLines(section, (place) => dashboardLink(engine.file, place));
  });
  const texts = [[`Read as: ${reading}`, ...caveats], ...parts].map((lines) =>
    lines.map(inert).join('\n'),
  );
  console.log(texts.join('\n\n'));
}

async function askModel(
  { api }: Setting,
  provider: ChatProvider,
  prompt: ChatPrompt,
  json = false,
) {
  console.error(inert(`Asking ${destinationOf(provider)}, which may look into your history.`));
  let reply = '';
  const onText = (text: string) => {
    reply += text;
    if (!json) process.stdout.write(inertLines(text));
  };
  const onLookup = (toolCall: ChatToolCall) =>
    console.error(inert(`Looking up ${lookupText(toolCall)}`));
  try {
    await consult(api, { provider, prompt, onText, onLookup });
  } finally {
    if (!json && reply !== '') console.log();
  }
  if (json) printJson({ model: provider.model, reply, sent: prompt });
}

async function answer(engine: EngineClient, typed: string, flags: AskFlags): Promise<void> {
  const { api } = engine;
  const recorded = await api.get('/api/filter-values');
  const sessionId = flags.session === undefined ? undefined : await sessionIdOf(api, flags.session);
  const setting = { api, open: { sessionId }, workspace: workspaceHere(recorded.workspace) };
  const prompt = firstPrompt(setting, [{ role: 'user', text: typed }]);
  if (flags.dryRun) {
    if (flags.json) printJson({ sent: prompt });
    else console.log(inertLines(promptText(prompt)));
    return;
  }

  const context = { recorded, now: new Date() };
  const question = readQuestion(typed, context);
  if (question) {
    if (sessionId && question.form.takes.includes('session')) question.target ??= 'session';
    const computed = await computeAnswer(question, setting);
    if (flags.json) printJson(computed);
    else printComputed(computed, engine);
    return;
  }
  const provider = activeProvider(await api.get('/api/assistant'));
  if (!provider) throw new CommandError(offerOf(nearestQuestions(typed, context)), EXIT.failed);
  await askModel(setting, provider, prompt, flags.json);
}

export function askCommand(): Command {
  return withHistoryOptions(new Command('ask'))
    .summary('answer a question about the history')
    .description(
      'Answer a question about spend, waste, quota, tools, errors or latency, with no model. ' +
        'Any other goes to the model that is connected in the dashboard, which can look into the ' +
        'history. With no model, it lists the nearest questions and exits with 1.',
    )
    .argument('<question...>', 'such as "what did I spend this week"')
    .option('--session <session>', `ask about one session: ${SESSION_ARGUMENT}`)
    .option('--dry-run', 'print what a model would be sent first, and send nothing')
    .option('--json', 'print the answer as JSON')
    .action(async (words: string[], flags: AskFlags) => {
      const typed = words.join(' ').trim();
      if (typed === '') throw new CommandError('The question is empty.', EXIT.usage);
      await withEngine(flags, (engine) => answer(engine, typed, flags));
    });
}
