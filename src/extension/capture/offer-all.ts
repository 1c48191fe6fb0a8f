import * as vscode from 'vscode';
import { readText } from '../../launch';
import { coalesce } from '../common/coalesce';
import { isFirstTime, notify } from '../common/notify';
import { setCaptureMode, settings } from '../common/settings';
import type { Feature } from '../services';
import { MANIFESTS, sdkDependencyIn } from './sdk-dependency';

const OFFERED = 'notice.captureSdks';
const INSTALLED_PACKAGES = ['node_modules', '.venv', 'venv', 'site-packages', 'vendor', 'target'];
const MAX_MANIFESTS = 100;

async function findSdkDependency(): Promise<string | undefined> {
  const excluded = `**/{${INSTALLED_PACKAGES.join()}}/**`;
  const files = await vscode.workspace.findFiles(MANIFESTS, excluded, MAX_MANIFESTS);
  const found = files.map(({ fsPath }) => sdkDependencyIn(fsPath, readText(fsPath) ?? ''));
  return found.find((name) => name !== undefined);
}

function hasChosenMode(): boolean {
  const chosen = settings().inspect('capture');
  return (chosen?.workspaceValue ?? chosen?.globalValue) !== undefined;
}

/** Offers `tracepane.capture: all`, once, in a workspace whose own programs call a model. */
export const offerToCaptureAll: Feature = ({ context, capture, log }) => {
  const consider = coalesce(async () => {
    if ((await capture.settled()).kind !== 'on' || !vscode.workspace.isTrusted) return;
    if (hasChosenMode() || context.workspaceState.get(OFFERED)) return;
    const library = await findSdkDependency();
    if (library === undefined || !isFirstTime(context.workspaceState, OFFERED)) return;
    const message =
      `This workspace depends on ${library}. Capture its own programs too? Terminals and debug ` +
      'sessions then get ANTHROPIC_BASE_URL and OPENAI_BASE_URL. These win over the .env file of ' +
      'a project outside this workspace, and Azure OpenAI clients do not accept the second.';
    notify('info', message, { 'Capture All': () => setCaptureMode('all'), No: () => undefined });
  }, log);

  const manifests = vscode.workspace.createFileSystemWatcher(MANIFESTS);
  const considerManifest = ({ path }: vscode.Uri) => {
    if (!path.split('/').some((folder) => INSTALLED_PACKAGES.includes(folder))) consider();
  };

  consider();
  return [
    manifests,
    manifests.onDidCreate(considerManifest),
    manifests.onDidChange(considerManifest),
    vscode.workspace.onDidGrantWorkspaceTrust(consider),
    vscode.workspace.onDidChangeWorkspaceFolders(consider),
  ];
};
