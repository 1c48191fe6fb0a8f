import { execute } from '../common/commands';
import { isFirstTime, notify } from '../common/notify';
import type { Feature } from '../services';

export const firstRunNotice: Feature = ({ context, capture, dataDir }) => [
  capture.onDidChange(() => {
    if (capture.state.kind !== 'on' || !isFirstTime(context.globalState, 'notice.firstRun')) return;
    const message =
      'Tracepane records the prompts, replies and tool calls of agents that you run in ' +
      `terminals, with credentials masked. They stay on this machine, in ${dataDir}.`;
    notify('info', message, {
      'Open Trace Panel': () => execute('tracepane.openPanel'),
      'Open Uncaptured Terminal': () => execute('tracepane.openUncapturedTerminal'),
    });
  }),
];
