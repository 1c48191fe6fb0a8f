import * as vscode from 'vscode';
import type { HostAction } from '../../model/panel-protocol';
import { execute } from '../common/commands';
import { reportFailure } from '../common/notify';
import { keepFiguresOnly, setLimit } from '../history/commands';
import type { Feature, Services } from '../services';
import { priceAs } from '../sessions/prices';
import { diffRequests, openBody, openChanges, openEdit, openFile } from '../ties/open';
import { openSubject } from '../ties/open-subject';
import { exportSessions } from '../transfer/export';
import { importInto } from '../transfer/import';
import type { TracePanel } from './trace-panel';

function perform(action: HostAction, source: TracePanel, { terminals, panel }: Services): unknown {
  const { link } = source;
  switch (action.type) {
    case 'open-file':
      return openFile(action.path, action.line);
    case 'open-subject':
      return openSubject(action).then((isOpen) => isOpen || source.show(action.otherwise));
    case 'open-edit':
      return openEdit(link, action.sessionId, action.toolCallId);
    case 'open-changes':
      return openChanges(link, action.sessionId, action.turn);
    case 'diff-requests':
      return diffRequests(link, action.beforeCallId, action.afterCallId);
    case 'open-body':
      return openBody(link, action.callId, action.side);
    case 'reveal-terminal':
      return terminals.terminalOf(action.originId)?.show();
    case 'price-as':
      return priceAs(link, action.model);
    case 'set-limit':
      return setLimit(action.key, action.value);
    case 'keep-figures-only':
      return keepFiguresOnly(link, action.folder, action.on);
    case 'copy':
      return vscode.env.clipboard.writeText(action.text);
    case 'export':
      return exportSessions(link, action.selection, action.title);
    case 'import':
      return importInto(panel, action.file);
    case 'start-agent':
      return execute('tracepane.startClaudeCode');
    case 'show-demo':
      return execute('tracepane.showDemo');
    case 'start-engine':
      link.connect();
      return;
  }
}

/** Does in the editor what a panel asks for. */
export const panelActions: Feature = (services) =>
  [services.panel, services.demoPanel].map((panel) => {
    return panel.onAction((action) => reportFailure(() => perform(action, panel, services)));
  });
