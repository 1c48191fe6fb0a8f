import { SECOND } from '../model/units';
import { VERSION } from '../model/version';
import { EngineClient } from './client';
import { reachEngine, wasStoppedByUser } from './find';
import { ensureEngine, shouldHandOver, type StartOptions } from './start';

/** A frozen engine may delay an agent by two seconds, and our own start takes some of that. */
export const LAUNCH_TIMEOUT = 1.5 * SECOND;

/** An engine that has just answered is not frozen, and may have its authority still to make. */
const REGISTRATION_TIMEOUT = 10 * SECOND;

export interface LaunchOptions extends StartOptions {
  /** The user asked for capture by name, so an engine that they stopped is started too. */
  isExplicit: boolean;
}

/** The engine for an agent that is waiting to start. Only a starting engine is waited for. */
export async function connectLaunch(options: LaunchOptions): Promise<EngineClient> {
  const { dataDir, isExplicit } = options;
  const running = await reachEngine(dataDir, LAUNCH_TIMEOUT);
  running?.close();
  if (running && !(isExplicit && shouldHandOver(running.file, VERSION))) {
    return new EngineClient(running.file, REGISTRATION_TIMEOUT);
  }
  if (!isExplicit && (await wasStoppedByUser(dataDir))) throw new Error('Tracepane was stopped.');
  return ensureEngine(options);
}
