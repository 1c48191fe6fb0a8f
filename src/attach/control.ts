import type { EngineEvent } from '../model/api';
import type { NetworkSettings, TunnelSettings, Uncaptured, Upstreams } from '../model/origin';
import type { Compaction } from '../model/presence';
import type { Replay } from '../model/rules';
import type { AgentHomes } from '../model/transcript-choice';
import type { Timestamp } from '../model/units';

// The routes by which windows and launches deal with the engine.

/** What an origin's id may be. It stands in base URLs, after the capture key and a dot. */
export const ORIGIN_ID = /^[\w-]{1,64}$/;

/** `GET /health?nonce` */
export interface Health {
  status: 'ok';
  version: string;
  /** Given for a nonce. See `proofOf`. */
  proof?: string;
}

/** The settings that the user changed, in the shape of `config.yaml`. The engine checks them. */
export interface EditorSettings {
  upstreams?: unknown;
  pricing?: unknown;
  rules?: unknown;
  secretHeaders?: unknown;
  maxBodyBytes?: unknown;
  otlp?: unknown;
  retentionDays?: unknown;
  maxStorageMb?: unknown;
  figuresOnly?: unknown;
  transcripts?: unknown;
}

/** What an origin takes from its own process. */
export interface OriginRoute {
  network: NetworkSettings;
  /** From its `TRACEPANE_*_UPSTREAM` variables, which beat editor settings. */
  upstreams: Partial<Upstreams>;
  /** Where its agents keep their transcripts. */
  homes?: AgentHomes;
}

/** `PUT /api/windows/:id`: sent on every connection, and again on every change. */
export interface WindowRegistration extends OriginRoute {
  workspace: string | null;
  settings: EditorSettings;
  /** Applies to every window of the workspace, and is remembered. Leave it out to keep it. */
  paused?: boolean;
}

export interface WindowState {
  id: string;
  workspace: string | null;
  /** Its event stream is open. */
  alive: boolean;
  paused: boolean;
  /** Where its calls go when their URL names no gateway. */
  upstreams: Upstreams;
  /** The editor settings that were refused, in words for the user. */
  problems: string[];
}

/** `GET /api/windows` */
export interface WindowList {
  windows: WindowState[];
}

/** `POST /api/launches` */
export interface LaunchRegistration extends OriginRoute {
  /** The launch lives as long as this process. */
  pid: number;
  /** Nearest first. A window finds the terminal whose shell is among them. */
  ancestorPids: number[];
  /** The name of the program, without arguments. */
  command: string;
  cwd: string;
  /** The window or launch whose base URL was in the environment. */
  parentOriginId: string | null;
  uncaptured?: Uncaptured | null;
  /** Its calls are answered from this session, as are those of the launches that it starts. */
  replay?: Omit<Replay, 'id'>;
  /** Left out for a program that is captured by base URL. */
  tunnel?: TunnelSettings;
  compaction?: Compaction;
  /** If the engine dies while this launch lives, it is started again. */
  revivesEngine?: boolean;
}

export interface Launch {
  /** The origin of its calls. */
  id: string;
  pid: number;
  ancestorPids: number[];
  command: string;
  workspace: string | null;
  windowId: string | null;
  startedAt: Timestamp;
  ended: boolean;
  uncaptured: Uncaptured | null;
  replay?: Replay;
}

export interface LaunchState extends Launch {
  /** Where its calls go when their URL names no gateway. */
  upstreams: Upstreams;
  /** What is wrong with the configuration, in words for the user. An older engine gives none. */
  warnings?: string[];
  /** A replay, a budget or a configured upstream applies to its calls. */
  isSteered?: boolean;
  /** The certificate by which it trusts the tunnel, if it asked for one. */
  authorityFile?: string;
}

/** `GET /api/launches`, newest first. */
export interface LaunchList {
  launches: Launch[];
}

/** What `GET /api/events?window=ID` carries beside the engine's events. */
export type OriginEvent =
  /** A launch began or ended. */
  | { type: 'launch'; launch: Launch }
  /** This window's state changed, by its own registration or another's. */
  | { type: 'window'; window: WindowState };

export type WindowEvent = EngineEvent | OriginEvent;
