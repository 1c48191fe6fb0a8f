import type { Uncaptured, Upstreams } from '../../model/origin';
import type { TranscriptStatus } from '../../model/transcript-choice';

export interface Verdict {
  name: string;
  captured: boolean;
  /** How it is captured, or why it is not. */
  why: string;
  fix: string | null;
}

export interface AgentReport extends Verdict {
  command: string;
  executable: string;
  /** Only the server of each base URL, since the rest may hold a credential. */
  endpoints: { provider: string; server: string | null; source: string }[];
  /** What stays uncaptured although the rest is captured. */
  gaps: string[];
}

/** What `tracepane doctor --json` prints. */
export interface CaptureReport {
  version: string;
  configFile: { path: string; exists: boolean };
  /** Their servers only. Null where the configuration is wrong. */
  upstreams: Upstreams | null;
  dataDir: string;
  /** `stored` is null until an engine has run there. */
  format: { stored: number | null; supported: number };
  engine: {
    /** `stopped` by the user, so that no shim starts it; an `idle` one starts on demand. */
    state: 'running' | 'stopped' | 'idle';
    port: number | null;
    pid: number | null;
    version: string | null;
  };
  agents: AgentReport[];
  panels: Verdict[];
  /** Null while no engine runs. */
  transcripts: TranscriptStatus | null;
  /** Why a base URL variable is left alone. */
  notes: string[];
  /** What is wrong with the configuration, the data or the recording. */
  problems: string[];
}

export function notCaptured(name: string, { cause, fix }: Uncaptured): Verdict {
  return { name, captured: false, why: cause, fix };
}
