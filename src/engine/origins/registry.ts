import { uptime } from 'node:os';
import { isDeepStrictEqual } from 'node:util';
import type {
  Launch,
  LaunchRegistration,
  LaunchState,
  OriginEvent,
  OriginRoute,
  WindowRegistration,
  WindowState,
} from '../../attach/control';
import type { Layer } from '../../config/schema';
import { editorLayer, originLayer } from '../../config/sources';
import {
  DEFAULT_UPSTREAMS,
  type NetworkSettings,
  type Origin,
  type Uncaptured,
  type Upstreams,
} from '../../model/origin';
import type { PresenceSources } from '../../model/presence';
import type { AgentHomes } from '../../model/transcript-choice';
import { SECOND } from '../../model/units';
import type { Authority } from '../../relay/tunnel/authority';
import type { LiveConfig } from '../live-config';
import { KnownCredentials, publicUpstreams } from './credentials';
import { sharedSettings } from './editor-settings';
import { expired } from './expiry';
import { isRunning, launchOf, newLaunch, routeKeyOf } from './launches';
import type { OriginsFile, SavedOrigins } from './origins-file';
import type { LaunchRecord, OriginRecord, WindowRecord } from './records';

const PROCESS_POLL_INTERVAL = SECOND;

export interface RegistryOptions {
  file: OriginsFile;
  config: LiveConfig;
  authority: Authority;
  /** The engine's own. */
  network: NetworkSettings;
  isWindowAlive(id: string): boolean;
  onEvent(event: OriginEvent): void;
  /** Any record, or the route that it resolves to, may have changed. */
  onChange(): void;
}

/** The windows and launches that calls come from, and the route that each one's calls take. */
export class OriginRegistry {
  private readonly records = new Map<string, OriginRecord>();
  /** The relay asks on every call, and the answer changes only in `changed`. */
  private readonly resolved = new Map<string, Origin & { upstreams: Upstreams }>();
  private readonly credentials = new KnownCredentials();
  private editor: Layer = {};
  private poll: NodeJS.Timeout | undefined;
  private closed = false;

  constructor(private readonly options: RegistryOptions) {}

  get hasLiveLaunch(): boolean {
    return this.launchRecords().some((launch) => !launch.ended);
  }

  get hasLiveReplay(): boolean {
    return this.launchRecords().some(({ ended, replay }) => !ended && replay);
  }

  get livingLaunches(): PresenceSources['launches'] {
    const living = this.launchRecords().filter(({ ended }) => !ended);
    return Object.fromEntries(living.map(({ id, compaction }) => [id, { compaction }]));
  }

  /** The living launches that cannot work without an engine, with the routes that they have now. */
  get dependents(): LaunchRecord[] {
    return this.launchRecords()
      .filter(({ ended, revivesEngine }) => revivesEngine && !ended)
      .filter(({ uncaptured, tunnel }) => tunnel !== undefined || !uncaptured)
      .map((launch) => ({ ...launch, upstreams: this.resolve(launch).upstreams }));
  }

  /** For the engine's own requests. A window may know of a proxy from the editor's settings. */
  get ownNetwork(): NetworkSettings {
    const { network } = this.options;
    if (network.httpProxy ?? network.httpsProxy) return network;
    const [latest] = this.windowRecords().sort((a, b) => b.seenAt - a.seenAt);
    const certificates = [network, latest?.network].flatMap(
      (each) => each?.extraCertificates ?? [],
    );
    return { ...latest?.network, extraCertificates: [...new Set(certificates)] };
  }

  /** Where the agents of each window and launch keep their transcripts. */
  get homes(): AgentHomes[] {
    return [...this.records.values()].flatMap(({ homes }) => homes ?? []);
  }

  /** The workspaces that are paused, and the folders in which their agents run. */
  get pausedFolders(): string[] {
    return [...this.records.values()].flatMap((record) => {
      if (!this.windowOf(record)?.paused) return [];
      if (record.kind === 'window') return record.workspace ?? [];
      return record.ended ? [] : (record.cwd ?? []);
    });
  }

  restore(saved: SavedOrigins): void {
    const bootedAt = Date.now() - uptime() * SECOND;
    this.credentials.learn(this.options.network, this.options.config.current.upstreams);
    for (const record of saved.records) {
      if (record.kind === 'launch' && record.startedAt < bootedAt) record.ended = true;
      this.credentials.share(record);
      this.records.set(record.id, record);
    }
    this.setEditorLayer(saved.editor);
    this.watchProcesses();
  }

  origin(id: string): Origin | undefined {
    const record = this.recordFor(id);
    if (!record) return undefined;
    record.seenAt = Date.now();
    return { ...this.resolve(record), id };
  }

  /** The window that an origin is, or was launched from. */
  windowFor(id: string | undefined): (Origin & { upstreams: Upstreams }) | undefined {
    const window = this.windowOf(this.recordFor(id ?? ''));
    return window && this.resolve(window);
  }

  windows(): WindowState[] {
    return this.windowRecords().map((window) => this.stateOf(window));
  }

  launches(): Launch[] {
    return this.launchRecords().map(launchOf).reverse();
  }

  /** Throws a `ConfigError` for a bad upstream: the default might be the wrong host for its key. */
  async registerWindow(id: string, registration: WindowRegistration): Promise<WindowState> {
    const { workspace, network, settings } = registration;
    const upstreams = originLayer(registration.upstreams).upstreams ?? {};
    const editorUpstreams = editorLayer({ upstreams: settings.upstreams }).upstreams ?? {};
    const previous = this.windowOf(this.records.get(id));
    const lastGood = { ...this.editor, secretHeaders: previous?.secretHeaders };
    const { layer, problems } = sharedSettings(settings, lastGood);

    const siblings = this.windowRecords().filter((other) => {
      return other.id === id || (workspace !== null && other.workspace === workspace);
    });
    const paused = registration.paused ?? siblings.some((other) => other.paused);
    const toggled = siblings.filter((other) => other.paused !== paused && other.id !== id);
    for (const other of toggled) other.paused = paused;

    const route = { network, upstreams, editorUpstreams, homes: registration.homes };
    const secretHeaders = layer.secretHeaders ?? [];
    const state = { id, workspace, paused, secretHeaders, problems, seenAt: Date.now() };
    const window: WindowRecord = {
      kind: 'window',
      ...state,
      ...route,
      figuresOnly: layer.figuresOnly,
    };
    this.add(window);
    this.setEditorLayer({ ...layer, figuresOnly: this.figuresOnlyWith(window) });
    await this.changed();

    for (const changed of [window, ...toggled]) {
      this.options.onEvent({ type: 'window', window: this.stateOf(changed) });
    }
    return this.stateOf(window);
  }

  async registerLaunch(registration: LaunchRegistration): Promise<LaunchState> {
    const { tunnel } = registration;
    const authorityFile = tunnel && (await this.options.authority.certificateFile(tunnel.servers));
    const window = this.windowOf(this.records.get(registration.parentOriginId ?? ''));
    const launch = newLaunch(registration, window, this.launchRecords());
    this.add(launch);
    this.options.onEvent({ type: 'launch', launch: launchOf(launch) });
    this.watchProcesses();
    await this.changed();
    const { upstreams } = this.resolve(launch);
    const { sessionUsd, dayUsd } = this.options.config.current.rules.budgets;
    const hasRule = (launch.replay ?? sessionUsd ?? dayUsd) !== undefined;
    return {
      ...launchOf(launch),
      upstreams: publicUpstreams(upstreams),
      isSteered: hasRule || !isDeepStrictEqual(upstreams, DEFAULT_UPSTREAMS),
      authorityFile,
      warnings: this.options.config.problems,
    };
  }

  /** Takes a launch's route again, with the passwords that are never saved. */
  async restoreLaunch(id: string, { network, upstreams }: OriginRoute): Promise<void> {
    const launch = this.records.get(id);
    if (launch?.kind !== 'launch') return;
    launch.upstreams = { ...launch.upstreams, ...originLayer(upstreams).upstreams };
    launch.network = { ...launch.network, ...network };
    await this.changed();
  }

  /** For a launch whose calls turn out to pass the tunnel unread. */
  markUncaptured(id: string, reason: Uncaptured): void {
    const launch = this.records.get(id);
    if (launch?.kind !== 'launch' || launch.uncaptured) return;
    launch.uncaptured = reason;
    this.options.onEvent({ type: 'launch', launch: launchOf(launch) });
    void this.changed();
  }

  /** False when there is no such launch. */
  endLaunch(id: string): boolean {
    const launch = this.records.get(id);
    if (launch?.kind !== 'launch') return false;
    if (launch.ended) return true;
    launch.ended = true;
    launch.seenAt = Date.now();
    this.options.onEvent({ type: 'launch', launch: launchOf(launch) });
    void this.changed();
    return true;
  }

  /** Takes in a change of records or configuration, and resolves once it is on disk. */
  async changed(): Promise<void> {
    this.resolved.clear();
    if (this.closed) return;
    const isWindowAlive = (id: string) => this.options.isWindowAlive(id);
    for (const { id } of expired([...this.records.values()], isWindowAlive))
      this.records.delete(id);
    this.options.onChange();
    await this.options.file.write(() => this.toSave());
  }

  /** The file is the next engine's from here on. Calls are still routed. */
  async close(): Promise<void> {
    clearTimeout(this.poll);
    const saving = this.changed();
    this.closed = true;
    await saving;
  }

  /** The file is another engine's already. */
  stopSaving(): void {
    this.closed = true;
  }

  /** A forgotten launch is answered for by another of its route. */
  private recordFor(id: string): OriginRecord | undefined {
    const key = routeKeyOf(id);
    return (
      this.records.get(id) ?? this.launchRecords().findLast((other) => routeKeyOf(other.id) === key)
    );
  }

  private windowRecords(): WindowRecord[] {
    return [...this.records.values()].filter((record) => record.kind === 'window');
  }

  private launchRecords(): LaunchRecord[] {
    return [...this.records.values()].filter((record) => record.kind === 'launch');
  }

  private windowOf(record: OriginRecord | undefined): WindowRecord | undefined {
    const found = record?.kind === 'launch' ? this.records.get(record.windowId ?? '') : record;
    return found?.kind === 'window' ? found : undefined;
  }

  private resolve(record: OriginRecord): Origin & { upstreams: Upstreams } {
    const known = this.resolved.get(record.id);
    if (known) return known;

    const { id, kind, workspace, network } = record;
    const window = this.windowOf(record);
    const editorUpstreams = window?.editorUpstreams ?? {};
    const upstreams = this.options.config.upstreamsFor(editorUpstreams, record.upstreams);
    const { replay, tunnel }: Partial<LaunchRecord> = record.kind === 'launch' ? record : {};
    const paused = window?.paused ?? false;
    const origin = { id, kind, workspace, network, upstreams, paused, replay, tunnel };
    this.resolved.set(id, origin);
    return origin;
  }

  private stateOf(window: WindowRecord): WindowState {
    const { id, workspace, paused, problems } = window;
    const upstreams = publicUpstreams(this.resolve(window).upstreams);
    return { id, workspace, alive: this.options.isWindowAlive(id), paused, upstreams, problems };
  }

  /** Upstreams are saved resolved: the next engine may be started with other variables or files. */
  private toSave(): SavedOrigins {
    const records = [...this.records.values()].map((record) => {
      return { ...record, upstreams: this.resolve(record).upstreams };
    });
    return { records, editor: this.editor };
  }

  /** A workspace keeps figures only for as long as any open window lists it. */
  private figuresOnlyWith(latest: WindowRecord): string[] {
    const open = this.windowRecords().filter(({ id }) => this.options.isWindowAlive(id));
    return [...new Set([latest, ...open].flatMap(({ figuresOnly = [] }) => figuresOnly))];
  }

  /** A window of another editor or profile must not unmask a header that one has listed. */
  private setEditorLayer(layer: Layer): void {
    const secretHeaders = this.windowRecords().flatMap((window) => window.secretHeaders);
    this.editor = layer;
    this.options.config.setEditorLayer({ ...layer, secretHeaders });
  }

  private add(record: OriginRecord): void {
    this.credentials.share(record);
    for (const other of this.records.values()) {
      this.credentials.share(other);
      // A bundle is hundreds of kilobytes, and every launch brings the same one.
      const bundle = other.network.extraCertificates;
      if (isDeepStrictEqual(bundle, record.network.extraCertificates)) {
        record.network.extraCertificates = bundle;
      }
    }
    this.records.set(record.id, record);
  }

  private watchProcesses(): void {
    clearTimeout(this.poll);
    for (const launch of this.launchRecords()) {
      if (!launch.ended && !isRunning(launch)) this.endLaunch(launch.id);
    }
    if (!this.hasLiveLaunch) return;
    this.poll = setTimeout(() => this.watchProcesses(), PROCESS_POLL_INTERVAL).unref();
  }
}
