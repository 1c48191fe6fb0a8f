import { homedir } from 'node:os';
import * as vscode from 'vscode';
import { applyVariables } from '../../launch';
import { command } from '../common/commands';
import { terminalEnvironment } from '../common/environment';
import { captureMode } from '../common/settings';
import { currentWorkspace } from '../common/workspace';
import type { Feature, Services } from '../services';
import { configuredWrapper } from './claude-panel';

const REPORT = vscode.Uri.from({ scheme: 'tracepane-report', path: '/Capture Report' });

/** What `tracepane doctor` would say in a new terminal of this window. */
async function writeReport({ capture, dataDir }: Services): Promise<string> {
  // Loaded on demand: it brings the configuration's parsers with it.
  const { checkCapture, formatReport } = await import('../../launch/report');
  const state = await capture.settled();
  const env = terminalEnvironment();
  const report = await checkCapture({
    env: { ...env, ...applyVariables(state.kind === 'on' ? state.setup.variables : [], env) },
    cwd: currentWorkspace() ?? homedir(),
    dataDir,
    editor: {
      mode: captureMode(),
      extensionIds: vscode.extensions.all.map(({ id }) => id),
      wrapper: configuredWrapper(),
    },
  });
  if (state.kind === 'failed') report.problems.unshift(state.cause);
  return formatReport({ ...report, problems: [...new Set(report.problems)] });
}

export const checkCaptureCommand: Feature = (services) => {
  const changed = new vscode.EventEmitter<vscode.Uri>();
  return [
    changed,
    vscode.workspace.registerTextDocumentContentProvider(REPORT.scheme, {
      onDidChange: changed.event,
      provideTextDocumentContent: () => writeReport(services),
    }),
    command('tracepane.checkCapture', async () => {
      changed.fire(REPORT);
      await vscode.window.showTextDocument(REPORT);
    }),
  ];
};
