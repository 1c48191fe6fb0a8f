import { delimiter, dirname } from 'node:path';
import type { Uncaptured } from '../../model/origin';
import { LAUNCHERS } from '../../clients/launchers';
import type { Capture, Invocation, Launcher } from '../launcher';
import { hasPrefix } from '../base-url';
import { decide } from '../decide';
import type { Environment } from '../environment';
import { firstOnPath, isShimDirectory, pathOf } from '../shims/executables';
import { findAgent } from '../shims/write';
import { notCaptured, type AgentReport, type Verdict } from './types';

export interface Circumstances {
  /** With what we gave it. */
  terminal: Environment;
  invocation: Invocation;
  /** What keeps every agent from being captured. */
  obstacle: Uncaptured | null;
}

export function serverOf(url: string | undefined): string | null {
  return URL.parse(url ?? '')?.origin ?? null;
}

/** What would happen if each installed agent's name were typed in this terminal. */
export function reportAgents(circumstances: Circumstances): AgentReport[] {
  const { terminal, invocation, obstacle } = circumstances;
  return LAUNCHERS.flatMap((launcher) => {
    const executable = findAgent(launcher.command, terminal);
    if (executable === null) return [];

    const { capture, uncaptured } = decide(launcher, { ...invocation, executable });
    let verdict: Verdict;
    if (!capture) verdict = notCaptured(launcher.name, uncaptured);
    else if (obstacle) verdict = notCaptured(launcher.name, obstacle);
    else verdict = verdictInTerminal(launcher, capture, terminal);

    const endpoints = (capture?.endpoints ?? []).map(({ provider, baseUrl, source }) => {
      return { provider, server: serverOf(baseUrl), source };
    });
    return {
      ...verdict,
      command: launcher.command,
      executable,
      endpoints,
      gaps: capture?.gaps ?? [],
    };
  });
}

function verdictInTerminal(
  { command, name }: Launcher,
  capture: Capture,
  env: Environment,
): Verdict {
  const first = firstOnPath(command, pathOf(env));
  if (first !== null && isShimDirectory(dirname(first))) {
    return { name, captured: true, why: 'Its shim comes first on PATH.', fix: null };
  }
  const variable = 'ANTHROPIC_BASE_URL';
  const readsVariable = capture.endpoints.some(({ source }) => source === variable);
  if (readsVariable && hasPrefix(env[variable])) {
    return { name, captured: true, why: `${variable} points at Tracepane.`, fix: null };
  }
  const hasShims = pathOf(env).split(delimiter).some(isShimDirectory);
  return notCaptured(name, {
    cause: hasShims
      ? 'Its shim does not come first on PATH.'
      : "This terminal lacks Tracepane's shims.",
    fix: `Use a new terminal in the editor, or start it with: tracepane run -- ${command}`,
  });
}
