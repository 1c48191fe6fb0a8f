import { assistant } from './assistant/feature';
import { checkCaptureCommand } from './capture/check';
import { claudePanelCapture } from './capture/claude-panel';
import { captureControls, terminalCommands } from './capture/controls';
import { debugSessionCapture } from './capture/debug';
import { missedAgentNotices } from './capture/missed';
import { offerToCaptureAll } from './capture/offer-all';
import { setupNotices } from './capture/setup-notices';
import { agentGutter } from './code/gutter';
import { linePrompt } from './code/line-prompt';
import { copySummaryCommand } from './code/summary';
import { engineControls } from './engine/controls';
import { engineNotices } from './engine/notices';
import { historyCommands } from './history/commands';
import { sessionCommands } from './history/session-commands';
import { panelActions } from './panel/actions';
import { panelCommands, dashboardCommand } from './panel/commands';
import { apiKeys } from './rules/api-keys';
import { ruleControls } from './rules/controls';
import { fixes } from './savings/fixes';
import { instructionLens } from './savings/instruction-lens';
import type { Feature } from './services';
import { priceAsCommand, updatePricesCommand } from './sessions/prices';
import { statusBar } from './sessions/status-bar';
import { sessionsView } from './sessions/view';
import { waitNotices } from './sessions/wait-notices';
import { recordedDocuments } from './ties/documents';
import { fileActivityCommand } from './ties/file-activity';
import { missedAgentSpans } from './transcripts/missed-agents';
import { firstRunNotice, transcriptsCommand } from './transcripts/offer';
import { captureOffSpans, uncapturedSpans } from './transcripts/spans';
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
  transcriptsCommand,
  missedAgentSpans,
  captureOffSpans,
  uncapturedSpans,
  sessionsView,
  sessionCommands,
  historyCommands,
  statusBar,
  waitNotices,
  ruleControls,
  apiKeys,
  priceAsCommand,
  updatePricesCommand,
  panelCommands,
  panelActions,
  dashboardCommand,
  recordedDocuments,
  fileActivityCommand,
  linePrompt,
  agentGutter,
  copySummaryCommand,
  fixes,
  instructionLens,
  exportCommand,
  importCommand,
  assistant,
];
