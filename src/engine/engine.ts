import { rm } from 'node:fs/promises';
import type { Server } from 'node:http';
import path from 'node:path';
import type { OriginEvent } from '../attach/control';
import { isStillInstalled } from '../attach/copies';
import { engineFilePath, engineUrl, type EngineFile } from '../attach/engine-file';
import { shouldHandOver } from '../attach/start';
import { STANDARD_DATA_DIR } from '../config/paths';
import { isPublic, isShared } from '../config/sharing';
import { playDemo } from '../demo';
import type { Status } from '../model/api';
import type { Logger } from '../model/logger';
import type { NetworkSettings } from '../model/origin';
import { VERSION } from '../model/version';
import { createRelay, type Relay } from '../relay';
import { Authority } from '../relay/tunnel/authority';
import type { Rules } from '../rules';
import { messageOf } from '../util/errors';
import { engineChatHost } from './chat-host';
import { Departure } from './departure';
import { Access } from './http/access';
import { EventHub } from './http/event-hub';
import { createApiListener } from './http/routes';
import { dispatch } from './http/server';
import { DirectoryWatch } from './lifetime/directory';
import { idleLimit, TEMPORARY_IDLE_LIMIT, watchIdleness } from './lifetime/idle';
import { Keeper } from './lifetime/keeper';
import { writeEngineFile } from './lifetime/keys';
import type { Lock } from './lifetime/lock';
import { LiveConfig, type EngineSources } from './live-config';
import type { OriginsFile, SavedOrigins } from './origins/origins-file';
import { OriginRegistry } from './origins/registry';
import { Recording } from './recording';
import { createRules } from './rules/create';
import { TranscriptChoice } from './transcript-choice';
import { updatePrices } from './update-prices';

/** What `startEngine` has found and taken: the directory is locked and the server listens. */
export interface EngineParts {
  dataDir: string;
  demo: boolean;
  temporary: boolean;
  file: EngineFile;
  /** Our own keys and tokens, which nothing may record. */
  secrets: string[];
  previous: EngineFile | null;
  lock: Lock;
  server: Server;
  sources: EngineSources;
  /** The flags that start an engine like this one, on its port. */
  restartFlags: string[];
  network: NetworkSettings;
  originsFile: OriginsFile;
  savedOrigins: SavedOrigins;
  /** Problems met while starting. */
  notices: string[];
  logger: Logger;
}

export type StopReason = 'user' | 'signal' | 'idle' | 'uninstalled';

/** Wires the relay, the recording and the API to one server. */
export class Engine {
  /** Resolves when nothing is left but to end the process. */
  readonly finished: Promise<void>;
  /** Resolves once `engine.json` names this engine. The API waits for it, the relay does not. */
  readonly announced: Promise<void>;
  private readonly events = new EventHub(
    () => this.status(),
    () => this.leaveIfTemporary(),
  );
  readonly config: LiveConfig;
  private readonly origins: OriginRegistry;
  private readonly recording: Recording;
  private readonly transcripts: TranscriptChoice;
  private readonly rules: Rules;
  private readonly relay: Relay;
  private readonly keeper: Keeper;
  private readonly directory: DirectoryWatch;
  private readonly unwatch: (() => void)[] = [];
  private readonly departure: Departure;
  private isTemporary: boolean;

  constructor(readonly parts: EngineParts) {
    const { dataDir, file, network, logger } = parts;
    this.isTemporary = parts.temporary;
    this.config = new LiveConfig({
      ...parts,
      background: file.background,
      onChange: () => this.reconfigure(),
    });
    this.keeper = new Keeper({ dataDir, flags: parts.restartFlags }, logger);
    this.recording = new Recording({
      dataDir,
      config: this.config.current,
      ownSecrets: parts.secrets,
      network,
      logger,
      onEvent: (event) => {
        this.events.publish(event);
        if (!this.departure.hasBegun) this.rules.historyChanged();
      },
      onStatus: () => this.events.statusChanged(),
    });
    const authority = new Authority(path.join(dataDir, 'authority'));
    this.origins = new OriginRegistry({
      authority,
      file: parts.originsFile,
      config: this.config,
      network,
      isWindowAlive: (id) => this.events.hasWindow(id),
      onEvent: (event) => this.originChanged(event),
      onChange: () => {
        this.keeper.watchOver(this.origins.dependents);
        this.transcripts.update();
        this.followAgents();
      },
    });
    const { config, origins, recording } = this;
    this.transcripts = new TranscriptChoice({
      ...parts,
      config,
      origins,
      onChange: (policy) => {
        recording.followTranscripts(policy);
        this.followAgents();
        this.events.statusChanged();
      },
    });
    this.unwatch.push(() => this.transcripts.close());
    const onStatus = () => this.events.statusChanged();
    this.rules = createRules({ ...parts, config, origins, recording, onStatus });
    this.relay = createRelay({
      authority,
      onUncaptured: (id, reason) => this.origins.markUncaptured(id, reason),
      rules: this.rules,
      captureKey: file.captureKey,
      isShared: isShared(this.config.current),
      taps: this.recording.taps,
      upstreams: () => this.config.current.upstreams,
      network: () => network,
      origin: (id) => this.origins.origin(id),
      logger,
    });
    this.directory = this.watchDirectory();
    const { relay, rules, events, keeper } = this;
    const running = { relay, rules, events, keeper, recording, origins };
    this.departure = new Departure({
      ...parts,
      ...running,
      stopWatching: () => this.stopWatching(),
    });
    this.finished = this.departure.finished;
    this.announced = this.announce();
    this.restoreOrigins();
    this.serve();
    this.watch();
    if (parts.demo) this.unwatch.push(playDemo(this.recording.recorder, logger).stop);
  }

  /** Resolves once the port is free, every file is closed and another engine may start. */
  stop(reason: StopReason): Promise<void> {
    const { dataDir, file, previous } = this.parts;
    return this.departure.stop(reason, async () => {
      if (reason === 'user') {
        this.keeper.dismiss();
        await writeEngineFile(dataDir, { ...file, stoppedByUser: true });
      } else if (this.isTemporary && !previous) {
        // Or its random port would become the directory's own.
        await rm(engineFilePath(dataDir));
      }
    });
  }

  /** On a full disk the last engine's file will do, if it still holds. */
  private async announce(): Promise<void> {
    const { dataDir, file, previous, logger } = this.parts;
    await this.config.save();
    try {
      await writeEngineFile(dataDir, file);
    } catch (error) {
      if (previous?.port !== file.port || previous.version !== file.version) throw error;
      logger.warn(`Cannot write engine.json: ${messageOf(error)}`);
    }
    logger.info(`Tracepane ${VERSION} is listening on ${engineUrl(file)}.`);
  }

  private status(): Status {
    const recording = this.recording.status();
    const problems = [...this.parts.notices, ...this.config.problems, ...recording.problems];
    const { readOnly } = this.config.current;
    // The demo lies inside the directory that a command is given.
    const givenDir = this.parts.demo ? path.dirname(this.parts.dataDir) : this.parts.dataDir;
    return {
      version: VERSION,
      url: engineUrl(this.parts.file),
      demo: this.parts.demo,
      readOnly,
      shared: isShared(this.config.current),
      customDataDir: givenDir === STANDARD_DATA_DIR ? undefined : givenDir,
      overriddenLimits: this.config.overriddenLimits,
      ...recording,
      problems,
      rules: this.rules.status(),
    };
  }

  private reconfigure(): void {
    this.recording.configure(this.config.current, this.origins.ownNetwork);
    void this.origins.changed();
    this.rules.changed();
  }

  /** In the homes where transcripts lie, but whatever the user chose for those. */
  private followAgents(): void {
    const homes = this.parts.demo ? [] : (this.transcripts.policy?.homes ?? []);
    this.recording.followAgents({ homes, launches: this.origins.livingLaunches });
  }

  private leaveIfTemporary(): void {
    const { isTemporary, origins, relay } = this;
    if (isTemporary && !origins.hasLiveLaunch && relay.activeCalls === 0) void this.stop('idle');
  }

  /** A window or a launch has come to rely on this engine. */
  private async stay(): Promise<void> {
    if (!this.isTemporary) return;
    this.isTemporary = false;
    const { dataDir, file, logger } = this.parts;
    await writeEngineFile(dataDir, { ...file, stoppedByUser: false }).catch((error: unknown) =>
      logger.error(messageOf(error)),
    );
  }

  private originChanged(event: OriginEvent): void {
    if (event.type === 'launch' && event.launch.ended) this.recording.launchEnded(event.launch.id);
    if (event.type === 'launch' && event.launch.replay) this.events.statusChanged();
    this.events.publishToWindows(event);
  }

  private restoreOrigins(): void {
    this.origins.restore(this.parts.savedOrigins);
    // The journals do not say that an agent exited, and the index may be rebuilt from them.
    for (const launch of this.origins.launches()) {
      if (launch.ended) this.recording.launchEnded(launch.id);
    }
  }

  private serve(): void {
    const { server, file, demo, logger } = this.parts;
    const { apiToken } = file;
    const exposure = this.config.current;
    const { accessToken, readOnly } = exposure;
    const api = createApiListener({
      apiToken,
      access: new Access({ apiToken, accessToken, isPublic: isPublic(exposure, demo) }),
      readOnly,
      onRegistration: () => this.stay(),
      config: this.config,
      demo,
      ready: this.announced,
      events: this.events,
      origins: this.origins,
      rules: this.rules,
      chat: engineChatHost(this.parts, () => this.config.current),
      logger,
      status: () => this.status(),
      history: {
        routes: () => this.recording.history.query((index) => index.routes()),
        answer: (call, signal) => this.recording.history.answer(call, signal),
      },
      knownModels: () => this.recording.history.query((index) => index.knownModels()),
      updatePrices: async (network) => {
        const { catalogueUrl } = this.config.current.pricing;
        const update = await updatePrices(catalogueUrl, network, this.parts);
        this.recording.reprice();
        return update;
      },
      importTranscripts: (file) => this.recording.importTranscripts(file),
      isLeaving: () => this.departure.hasBegun,
      stop: () => this.stop('user'),
      handOver: (version) => {
        if (shouldHandOver(file, version)) void this.departure.handOver();
      },
    });
    // A real call would be lost among the demo's, which are thrown away.
    dispatch(server, demo && !readOnly ? null : this.relay, api, exposure);
    server.on('error', (error) => logger.error(`Cannot accept a connection: ${error.message}`));
  }

  private get isInUse(): boolean {
    return this.events.hasStreams || this.origins.hasLiveLaunch || this.relay.activeCalls > 0;
  }

  private watchDirectory(): DirectoryWatch {
    const { dataDir, file, lock, logger } = this.parts;
    return new DirectoryWatch({
      dataDir,
      logger,
      ready: () => this.announced,
      isInUse: () => this.isInUse,
      lock,
      restartHistory: () => this.recording.restart(this.config.current),
      saveState: () => this.config.save().then(() => this.origins.changed()),
      announce: () => {
        const stoppedByUser = this.isTemporary && file.stoppedByUser;
        return writeEngineFile(dataDir, { ...file, stoppedByUser });
      },
      onLost: () => void this.departure.serveOutLaunches(),
    });
  }

  private watch(): void {
    this.unwatch.push(this.config.watchFile());
    if (!this.parts.file.background) return;
    const limit = idleLimit(process.platform, this.parts.demo);
    const unwatchIdleness = watchIdleness({
      limit: () => (this.isTemporary ? TEMPORARY_IDLE_LIMIT : limit),
      isInUse: () => this.isInUse,
      lastCallAt: () => this.relay.lastCallAt,
      isInstalled: () => isStillInstalled(__dirname),
      onIdle: (reason) => void this.stop(reason),
    });
    this.unwatch.push(unwatchIdleness);
  }

  private stopWatching(): Promise<void> {
    for (const unwatch of this.unwatch) unwatch();
    return this.directory.close();
  }
}
