import { unwatchFile, watchFile } from 'node:fs';
import { ConfigError } from '../config/error';
import { combineLayers } from '../config/layers';
import type { Sources } from '../config/load';
import { configFilePath } from '../config/paths';
import type { Config, Layer } from '../config/schema';
import { checkExposure, exposureOf, type Exposure } from '../config/sharing';
import { fileLayer, flagsLayer, variablesLayer, type Flags } from '../config/sources';
import type { Logger } from '../model/logger';
import type { Upstreams } from '../model/origin';
import { LIMITS, type Limit, type StrongerSource } from '../model/settings';
import { SECOND } from '../model/units';
import { messageOf } from '../util/errors';
import { lastGoodLayer, saveLastGood } from './last-good-config';

/** Polling follows symbolic links, replaced files and folders yet to be made. `fs.watch` does not. */
const POLL_INTERVAL = SECOND;
/** Some editors empty a file before they write it, and an empty file means default upstreams. */
const SETTLE_TIME = 200;

export interface EngineSources extends Sources {
  /** Why `file` is the last good one, and not what the file now says. */
  fault: string | null;
}

/** Throws a `ConfigError` for a file that no engine could start with. */
function soundFileLayer({ filePath, variables, flags }: Omit<Sources, 'file'>, demo: boolean) {
  const file = fileLayer(filePath);
  checkExposure(combineLayers([file, variables, flags]), demo);
  return file;
}

function describeFault(error: unknown): string {
  return `The last good configuration stays in use. ${messageOf(error)}`;
}

/** Throws a `ConfigError` where something is wrong and no earlier configuration can stand in. */
export function startingSources(
  env: NodeJS.ProcessEnv,
  flags: Flags,
  { dataDir, demo }: { dataDir: string; demo: boolean },
): EngineSources {
  const filePath = configFilePath(env, flags);
  const others = { filePath, flags: flagsLayer(flags), variables: variablesLayer(env) };
  try {
    return { ...others, file: soundFileLayer(others, demo), fault: null };
  } catch (error) {
    const file = error instanceof ConfigError ? lastGoodLayer(dataDir, filePath) : null;
    if (!file) throw error;
    checkExposure(combineLayers([file, others.variables, others.flags]), demo);
    return { ...others, file, fault: describeFault(error) };
  }
}

export interface LiveConfigOptions {
  sources: EngineSources;
  dataDir: string;
  demo: boolean;
  background: boolean;
  logger: Logger;
  onChange(): void;
}

/** The configuration as it is now: the engine's own sources, and what windows have sent. */
export class LiveConfig {
  current: Config;
  private readonly exposure: Exposure | undefined;
  private editor: Layer = {};
  private readonly sources: EngineSources;

  constructor(private readonly options: LiveConfigOptions) {
    this.sources = options.sources;
    if (this.sources.fault !== null) options.logger.warn(this.sources.fault);
    this.current = this.combine();
    this.exposure = exposureOf(this.current);
  }

  get problems(): string[] {
    return this.sources.fault === null ? [] : [this.sources.fault];
  }

  get filePath(): string {
    return this.sources.filePath;
  }

  get editorLayer(): Layer {
    return this.editor;
  }

  /** The limits on which `config.yaml` has no say at present. */
  get overriddenLimits(): Partial<Record<Limit, StrongerSource>> {
    const overridden: Partial<Record<Limit, StrongerSource>> = {};
    for (const limit of LIMITS) overridden[limit] = this.strongerSourceOf(limit);
    return overridden;
  }

  /** What sets a key in place of `config.yaml`, if anything does. */
  strongerSourceOf(key: Limit | 'transcripts'): StrongerSource | undefined {
    if (this.sources.variables[key] !== undefined) return 'variable';
    return this.editor[key] === undefined ? undefined : 'editor';
  }

  /** Editor settings other than upstreams, which belong to each window. */
  setEditorLayer(layer: Layer): void {
    this.editor = layer;
    this.apply();
  }

  /** A background engine's variables are those of whoever started it, so no origin takes them. */
  upstreamsFor(editor: Partial<Upstreams>, own: Partial<Upstreams>): Upstreams {
    const { file, variables } = this.sources;
    const { background } = this.options;
    const layers = [file.upstreams, editor, background ? {} : variables.upstreams, own];
    return combineLayers(layers.map((upstreams) => ({ upstreams }))).upstreams;
  }

  /** Gives the function that ends the watch. */
  watchFile(): () => void {
    let settling: NodeJS.Timeout | undefined;
    const changed = () => {
      clearTimeout(settling);
      settling = setTimeout(() => this.reloadFile(), SETTLE_TIME);
    };
    watchFile(this.sources.filePath, { interval: POLL_INTERVAL, persistent: false }, changed);
    // It may have changed while this engine waited for the lock.
    changed();
    return () => {
      clearTimeout(settling);
      unwatchFile(this.sources.filePath, changed);
    };
  }

  /** Keeps the file's settings for an engine that starts after a typo. Never rejects. */
  async save(): Promise<void> {
    const { dataDir, logger } = this.options;
    await saveLastGood(dataDir, this.sources.filePath, this.sources.file).catch(
      (error: unknown) => {
        logger.warn(`Cannot keep a copy of the configuration: ${messageOf(error)}`);
      },
    );
  }

  reloadFile(): void {
    const { sources, options } = this;
    try {
      sources.file = soundFileLayer(sources, options.demo);
      sources.fault = null;
      void this.save();
    } catch (error) {
      const fault = describeFault(error);
      if (fault !== sources.fault) options.logger.warn(fault);
      sources.fault = fault;
    }
    this.apply();
  }

  private combine(): Config {
    const { file, variables, flags } = this.sources;
    return { ...combineLayers([file, this.editor, variables, flags]), ...this.exposure };
  }

  private apply(): void {
    this.current = this.combine();
    this.options.onChange();
  }
}
