import { assistant } from './assistant/feature';
import { checkCaptureCommand } from './capture/check';
import { claudePanelCapture } from './capture/claude-panel';
import { captureControls } from './capture/controls';
import { debugSessionCapture } from './capture/debug';
import { firstRunNotice } from './capture/first-run';
import { missedAgentNotices } from './capture/missed';
import { offerToCaptureAll } from './capture/offer-all';
import { setupNotices } from './capture/setup-notices';
import { terminalCommands } from './capture/terminal-commands';
import { engineControls } from './engine/controls';
import { engineNotices } from './engine/notices';
import { historyCommands } from './history/commands';
import { sessionCommands } from './history/session-commands';
import { panelActions } from './panel/actions';
import { panelCommands } from './panel/commands';
import { dashboardCommand } from './panel/dashboard';
import { apiKeys } from './rules/api-keys';
import { ruleControls } from './rules/controls';
import type { Feature } from './services';
import { priceAsCommand } from './sessions/price-as';
import { statusBar } from './sessions/status-bar';
import { updatePricesCommand } from './sessions/update-prices';
import { sessionsView } from './sessions/view';
import { recordedDocuments } from './ties/documents';
import { fileActivityCommand } from './ties/file-activity';
import { exportCommand } from './transfer/export';
import { importCommand } from './transfer/import';

export const FEATURES: Feature[] = [
  engineControls,
  engineNotices,
  captureControls,
  terminalCommands,
  debugSessionCapture,
  claudePanelCapture,
  checkCaptureCommand,
  firstRunNotice,
  setupNotices,
  missedAgentNotices,
  offerToCaptureAll,
  sessionsView,
  sessionCommands,
  historyCommands,
  statusBar,
  ruleControls,
  apiKeys,
  priceAsCommand,
  updatePricesCommand,
  panelCommands,
  panelActions,
  dashboardCommand,
  recordedDocuments,
  fileActivityCommand,
  exportCommand,
  importCommand,
  assistant,
];
