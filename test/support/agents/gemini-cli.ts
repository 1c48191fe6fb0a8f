import { join } from 'node:path';
import { writeFile, type Environment, type Invocation } from './sandbox';

export const GEMINI_KEY = 'AIza-made-up-for-tests-0123456789';

export interface GeminiCliOptions {
  prompt: string;
  /** Leave it out only where something else points the client at loopback. */
  baseUrl?: string;
  /** Laid over the user's settings file. `{ security: {} }` leaves the way to sign in unsaved. */
  settings?: object;
  model?: string;
  args?: string[];
  env?: Environment;
}

/** Prepares the home, and gives the command. */
export function geminiCli(home: string, options: GeminiCliOptions): Invocation {
  const { prompt, baseUrl, model = 'gemini-2.5-flash', settings, args = [], env } = options;
  writeFile(join(home, '.gemini', 'settings.json'), {
    security: { auth: { selectedType: 'gemini-api-key' } },
    privacy: { usageStatisticsEnabled: false },
    general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
    ...settings,
  });
  return {
    command: 'gemini',
    args: ['--model', model, ...args, '--prompt', prompt],
    env: {
      GEMINI_API_KEY: GEMINI_KEY,
      GEMINI_CLI_TRUST_WORKSPACE: 'true',
      // It loads itself twice, which matters only where a launcher of ours starts it.
      ...(baseUrl && { GOOGLE_GEMINI_BASE_URL: baseUrl, GEMINI_CLI_NO_RELAUNCH: 'true' }),
      ...env,
    },
  };
}
