import * as vscode from 'vscode';
import { execute } from '../common/commands';
import { isFirstTime, notify } from '../common/notify';
import { shimCommandsSetting } from '../common/settings';
import type { Feature } from '../services';

/** Says, once for each cause, why terminals lack a base URL or a shim that the user asked for. */
export const setupNotices: Feature = ({ context, capture, log }) => [
  capture.onDidChange(() => {
    if (capture.state.kind !== 'on') return;
    for (const { variable, file, explanation } of capture.state.setup.leftAlone) {
      if (!isFirstTime(context.workspaceState, `notice.dotenv.${variable}.${file}`)) continue;
      log.info(explanation);
      notify('info', explanation, {
        'Open File': () => execute('vscode.open', vscode.Uri.file(file)),
        'Check Capture': () => execute('tracepane.checkCapture'),
      });
    }
    for (const entry of shimCommandsSetting().wrong) {
      if (!isFirstTime(context.workspaceState, `notice.shimCommand.${entry}`)) continue;
      const rule = 'Give the name of a command, with no folder or arguments.';
      notify('warning', `"${entry}" in tracepane.shimCommands gets no shim. ${rule}`);
    }
  }),
];
