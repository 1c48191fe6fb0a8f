import { Command } from 'commander';
import open from 'open';
import { sessionIdOf } from '../../assistant/session-id';
import { ensureEngine, signInLink } from '../../attach';
import { dataDirectory } from '../../config/paths';
import { messageOf } from '../../util/errors';
import { caughtUp, SESSION_ARGUMENT } from '../engine';
import { environmentWith, withHistoryOptions, type HistoryFlags } from '../options';

interface OpenFlags extends HistoryFlags {
  browser: boolean;
}

async function openDashboard(session: string | undefined, flags: OpenFlags): Promise<void> {
  const dataDir = await dataDirectory(process.env, flags);
  const env = environmentWith(flags);
  const engine = await ensureEngine({ dataDir, distDir: __dirname, env, demo: flags.demo });
  if (session !== undefined) await caughtUp(engine);
  const place =
    session === undefined
      ? undefined
      : { view: 'session', sessionId: await sessionIdOf(engine.api, session) };

  console.log(signInLink(engine.file, place));
  if (!flags.browser) return;
  // The browser spends a ticket of its own, so the printed link still works.
  await open(signInLink(engine.file, place)).catch((error: unknown) => {
    console.error(`No browser could be started, so open that link yourself. ${messageOf(error)}`);
  });
}

export function openCommand(): Command {
  return withHistoryOptions(new Command('open'))
    .summary('open the dashboard in a browser')
    .description(
      'Open the dashboard in a browser, starting the engine if need be. It also prints a link ' +
        'that signs in, once and within the hour.',
    )
    .argument('[session]', `the session to show: ${SESSION_ARGUMENT}`)
    .option('--no-browser', 'only print the link')
    .action(openDashboard);
}
