// Apart from `index.ts`, so that a shim loads nothing that reads traffic.

import type { Launcher } from '../launch/launcher';
import { claude } from './claude-code/launch';
import { codex } from './codex/launch';
import { gemini } from './gemini-cli/launch';
import { opencode } from './opencode/launch';

export const LAUNCHERS: readonly Launcher[] = [claude, codex, opencode, gemini];
