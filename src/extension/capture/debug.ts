import { parse } from 'dotenv';
import * as vscode from 'vscode';
import { applyVariables, readText, terminalSetup, withChanges } from '../../launch';
import type { EnvironmentChanges, TerminalOptions } from '../../launch';
import { editorEnvironment } from '../common/environment';
import { captureMode } from '../common/settings';
import type { Feature } from '../services';

interface LaunchConfiguration extends vscode.DebugConfiguration {
  env?: EnvironmentChanges | unknown[];
  envFile?: string | string[];
  console?: string;
}

/** Debuggers whose programs run on this machine. Our PATH would break one that runs elsewhere. */
const LOCAL_DEBUGGER = /^((pwa-)?node|bun|python|debugpy|go)$/;

/** A debugger lets `env` beat its `envFile`, so a base URL there has to be chained here. */
function variablesFromFiles({ envFile = [] }: LaunchConfiguration): Record<string, string> {
  const texts = [envFile].flat().map((file) => readText(file) ?? '');
  return parse(texts.join('\n'));
}

function withCapture(configuration: LaunchConfiguration, options: TerminalOptions) {
  const own = configuration.env ?? {};
  if (Array.isArray(own)) return configuration;
  const env = withChanges({ ...editorEnvironment(), ...variablesFromFiles(configuration) }, own);
  // An agent that the program starts needs its shim, to take our base URL away. A terminal has them.
  const needsShims =
    LOCAL_DEBUGGER.test(configuration.type) && configuration.console !== 'integratedTerminal';
  const shimDirectory = needsShims ? options.shimDirectory : null;
  const { variables } = terminalSetup({ ...options, env, shimDirectory });
  return { ...configuration, env: { ...own, ...applyVariables(variables, env) } };
}

/** A program run in the debug console gets no terminal variables, so they go into its `env`. */
export const debugSessionCapture: Feature = ({ capture }) => [
  vscode.debug.registerDebugConfigurationProvider('*', {
    async resolveDebugConfigurationWithSubstitutedVariables(_folder, configuration) {
      const startsProgram =
        configuration.request === 'launch' && !/extensionHost$/.test(configuration.type);
      if (!startsProgram || captureMode() !== 'all') return configuration;
      const state = await capture.settled();
      return state.kind === 'on' ? withCapture(configuration, state.options) : configuration;
    },
  }),
];
