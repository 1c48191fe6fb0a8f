import { basename, resolve } from 'node:path';
import { LAUNCHERS } from '../clients/launchers';
import { networkFromEnvironment } from '../config/network';
import {
  BASE_URL_VARIABLES,
  BASE_URL_NAMES,
  prefixOf,
  type BaseUrlVariable,
  type LeftAlone,
} from './base-url';
import { conflictFor, findDotenvConflicts, type DotenvConflict } from './dotenv-rule';
import { firstSet, type Environment } from './environment';
import { ancestorsOf, isFile } from './files';
import { loopbackBypass } from './no-proxy';
import { pythonProxyVariables } from './system-proxy';
import { CannotCapture } from './launcher';
import type { Capture, Endpoint, Invocation, Launcher } from './launcher';

/** These put a project's own programs before the shims on PATH. */
const PACKAGE_MANAGERS = ['npm', 'npx', 'pnpm', 'pnpx', 'yarn', 'bun', 'bunx'];

/** Any program that we do not know, such as the user's own. It is captured by base URL. */
export function otherProgram(command: string): Launcher {
  return { command, name: command, chores: [], plan: (invocation) => plan(command, invocation) };
}

/** A program may start an agent with no shim, and some agents must not find our base URL. */
export function baseUrlHazards(env: Environment, folders: readonly string[]): LeftAlone[] {
  return LAUNCHERS.flatMap((launcher) => launcher.baseUrlHazard?.(env, folders) ?? []);
}

function plan(command: string, invocation: Invocation): Capture {
  const { env, cwd } = invocation;
  const dotenv = findDotenvConflicts([cwd]);
  const endpoints: Endpoint[] = [];
  const gaps: string[] = [];
  for (const variable of BASE_URL_NAMES) {
    const baseUrl = firstSet(env[variable])?.trim();
    try {
      if (baseUrl === undefined) {
        refuseSideEffects(variable, invocation, dotenv);
        refuseUnshimmedAgent(variable, command, invocation);
      } else {
        checkGateway(variable, baseUrl);
      }
      endpoints.push({ provider: BASE_URL_VARIABLES[variable], baseUrl, source: variable });
    } catch (error) {
      if (!(error instanceof CannotCapture)) throw error;
      gaps.push(`${error.reason.cause} ${error.reason.fix}`.trim());
    }
  }
  const systemProxy = pythonProxyVariables(command, env);
  const proxiedEnv = { ...env, ...systemProxy };
  return {
    endpoints,
    loadedEnv: env,
    network: networkFromEnvironment(proxiedEnv),
    gaps,
    redirect(relay) {
      const variables = { ...systemProxy, ...loopbackBypass(proxiedEnv) };
      for (const { provider, baseUrl = '', source } of endpoints) {
        variables[source] = prefixOf(relay.baseUrl, provider) + baseUrl;
      }
      return { env: variables };
    },
  };
}

/** The relay takes it as the rest of its path. It may hold a credential, so no message quotes it. */
function checkGateway(variable: BaseUrlVariable, baseUrl: string): void {
  const url = URL.parse(baseUrl);
  if (!url || !/^https?:\/\//.test(baseUrl)) {
    throw new CannotCapture(
      `The base URL in ${variable} is not an http or https URL.`,
      'Write it in full, such as https://gateway.example.com.',
    );
  }
  if (url.username || url.password || url.search || url.hash) {
    throw new CannotCapture(
      `The base URL in ${variable} holds a user name, a password or a query.`,
      'Send the credential in a header instead.',
    );
  }
}

function refuseSideEffects(
  variable: BaseUrlVariable,
  { env, cwd }: Invocation,
  dotenv: readonly DotenvConflict[],
): void {
  const conflict = conflictFor(variable, env, dotenv);
  if (conflict) {
    throw new CannotCapture(
      conflict.explanation,
      `Export ${variable} yourself, or rename it in that file.`,
    );
  }

  const hazard = baseUrlHazards(env, [cwd]).find((each) => each.variable === variable);
  if (hazard) throw new CannotCapture(hazard.explanation, '');

  const rival = ['AZURE_OPENAI_ENDPOINT', 'OPENAI_API_BASE'].find((name) => firstSet(env[name]));
  if (variable === 'OPENAI_BASE_URL' && rival !== undefined) {
    throw new CannotCapture(
      `${rival} is set, and OPENAI_BASE_URL would override it.`,
      'To capture these calls, give their address in OPENAI_BASE_URL instead.',
    );
  }
}

/** A policy that Claude Code has yet to fetch shows in no file, so the command itself is a sign. */
function refuseUnshimmedAgent(variable: BaseUrlVariable, command: string, invocation: Invocation) {
  const agent = LAUNCHERS.find(({ baseUrlRisk }) => baseUrlRisk?.variable === variable);
  if (!agent?.baseUrlRisk || !startsPastShim(agent, command, invocation)) return;
  throw new CannotCapture(
    `${command} may start ${agent.name} with no shim, and ${variable} could then ${agent.baseUrlRisk.harm}.`,
    `To capture it, start it with "tracepane run -- ${agent.command}".`,
  );
}

function startsPastShim(agent: Launcher, command: string, { args, cwd }: Invocation): boolean {
  const isItsPath = (arg: string) => arg !== agent.command && basename(arg) === agent.command;
  const isItsPackage = (arg: string) => agent.baseUrlRisk?.mention.test(arg);
  if (args.some((arg) => isItsPackage(arg) || (isItsPath(arg) && isFile(resolve(cwd, arg)))))
    return true;
  return (
    PACKAGE_MANAGERS.includes(command) &&
    ancestorsOf(cwd).some((folder) => isFile(resolve(folder, 'node_modules/.bin', agent.command)))
  );
}
