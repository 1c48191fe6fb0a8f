import { existsSync } from 'node:fs';
import { findEngine, readEngineFile } from '../../attach';
import { loadConfig } from '../../config/load';
import { configFilePath, type PathFlags } from '../../config/paths';
import { UPSTREAM_NAMES } from '../../config/variables';
import { FORMAT_VERSION, formatProblem, storedFormatVersion } from '../../journal/format';
import type { Uncaptured, Upstreams } from '../../model/origin';
import { VERSION } from '../../model/version';
import { messageOf } from '../../util/errors';
import { undoCapture } from '../decide';
import { conflictFor, findDotenvConflicts } from '../dotenv-rule';
import { WINDOW_VARIABLE, withChanges, type Environment } from '../environment';
import { baseUrlHazards } from '../program';
import type { CaptureMode } from '../terminal';
import { reportAgents, serverOf } from './agents';
import { panelsOnDisk, reportPanels, type EditorPanels } from './panels';
import type { CaptureReport } from './types';

export { formatReport } from './text';
export type { CaptureReport } from './types';

export interface CheckOptions {
  /** A terminal's, with whatever we gave it. */
  env: Environment;
  cwd: string;
  dataDir: string;
  flags?: PathFlags;
  /** Given by the editor, which knows these better than its files do. */
  editor?: EditorPanels & { mode: CaptureMode };
}

const OBSTACLES = {
  off: {
    cause: 'Capture is turned off in this workspace.',
    fix: 'Set tracepane.capture to "agents".',
  },
  stopped: {
    cause: 'Tracepane was stopped.',
    fix: 'Start it in the editor, or with "tracepane start".',
  },
  paused: {
    cause: 'Recording is paused in this workspace, so calls are only forwarded.',
    fix: 'Resume it from the status bar.',
  },
  misconfigured: {
    cause: "The engine cannot start, because Tracepane's configuration is wrong.",
    fix: 'Correct the problem that this report names.',
  },
} satisfies Record<string, Uncaptured>;

/** Says what is captured and why. It asks only our own engine, and writes nothing. */
export async function checkCapture(options: CheckOptions): Promise<CaptureReport> {
  const { env: terminal, cwd, dataDir, flags, editor } = options;
  const config = checkConfig(options);
  const { engine, window, problems, missed, transcripts } = await checkEngine(
    dataDir,
    terminal[WINDOW_VARIABLE],
  );

  let obstacle: Uncaptured | null = null;
  if (editor?.mode === 'off') obstacle = OBSTACLES.off;
  else if (engine.state === 'stopped') obstacle = OBSTACLES.stopped;
  else if (window?.paused) obstacle = OBSTACLES.paused;
  else if (engine.state === 'idle' && config.problem !== null) obstacle = OBSTACLES.misconfigured;

  const env = withChanges(terminal, undoCapture(terminal));
  const leftAlone = [
    ...findDotenvConflicts([cwd]).filter((each) => conflictFor(each.variable, env, [each])),
    ...(editor?.mode === 'all' ? baseUrlHazards(env, [cwd]) : []),
  ];
  const circumstances = { terminal, invocation: { args: [], env, cwd }, obstacle };
  const configFile = configFilePath(env, flags);
  const upstreams = window?.upstreams ?? config.upstreams;
  const allProblems = [
    config.problem,
    formatProblem(dataDir),
    ...problems,
    ...(window?.problems ?? []),
  ];
  return {
    version: VERSION,
    configFile: { path: configFile, exists: existsSync(configFile) },
    upstreams: upstreams && serversOf(upstreams),
    dataDir,
    format: { stored: storedFormatVersion(dataDir), supported: FORMAT_VERSION },
    engine,
    agents: reportAgents(circumstances),
    panels: reportPanels(editor ?? panelsOnDisk(env), dataDir, circumstances),
    transcripts: transcripts ?? null,
    notes: [...leftAlone.map(({ explanation }) => explanation), ...missed],
    problems: [...new Set(allProblems)].filter((problem) => problem !== null),
  };
}

function checkConfig({ env, flags }: CheckOptions) {
  try {
    return { upstreams: loadConfig(env, flags).upstreams, problem: null };
  } catch (error) {
    return { upstreams: null, problem: messageOf(error) };
  }
}

async function checkEngine(dataDir: string, windowId: string | undefined) {
  const client = await findEngine(dataDir);
  if (!client) {
    const file = await readEngineFile(dataDir);
    const state = file?.stoppedByUser ? 'stopped' : 'idle';
    const engine = { state, port: file?.port ?? null, pid: null, version: null } as const;
    return { engine, window: undefined, problems: [], missed: [], transcripts: undefined };
  }
  try {
    const [{ problems, transcripts }, windows] = await Promise.all([
      client.status(),
      client.windows(),
    ]);
    const { port, pid, version } = client.file;
    const engine = { state: 'running', port, pid, version } as const;
    const missed = (await client.launches()).flatMap(({ command, pid, ended, uncaptured }) => {
      if (ended || !uncaptured) return [];
      return `${command} (process ${pid}) runs uncaptured. ${uncaptured.cause} ${uncaptured.fix}`;
    });
    const window = windows.find(({ id }) => id === windowId);
    return { engine, window, problems, missed, transcripts };
  } finally {
    client.close();
  }
}

function serversOf(upstreams: Upstreams): Upstreams {
  const servers = { ...upstreams };
  for (const name of UPSTREAM_NAMES) servers[name] = serverOf(upstreams[name]) ?? '';
  return servers;
}
