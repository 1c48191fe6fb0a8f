import { hash, randomBytes } from 'node:crypto';
import type { Launch, LaunchRegistration } from '../../attach/control';
import { processMark } from '../../attach/process-mark';
import { originLayer } from '../../config/sources';
import { toTimestamp } from '../../model/units';
import { withoutCredentials } from './credentials';
import type { LaunchRecord, WindowRecord } from './records';

const ROUTE_KEY_LENGTH = 12;

function randomId(): string {
  return randomBytes(6).toString('hex');
}

/** The part of an id that launches share when their calls are treated alike. */
export function routeKeyOf(launchId: string): string {
  return launchId.replace(/-[\da-f]+$/, '');
}

/** All that a record holds goes into the route's key, except what tells one run from the next. */
function idOf(launch: LaunchRecord): string {
  const run = { pid: 0, processMark: null, ancestorPids: [], startedAt: 0, seenAt: 0 };
  const place = { cwd: undefined, homes: undefined, compaction: undefined };
  const route = JSON.stringify(withoutCredentials({ ...launch, ...run, ...place }));
  return `l${hash('sha256', route).slice(0, ROUTE_KEY_LENGTH)}-${randomId()}`;
}

export function newLaunch(
  registration: LaunchRegistration,
  window: WindowRecord | undefined,
  others: LaunchRecord[],
): LaunchRecord {
  const { pid, ancestorPids, command, network, replay } = registration;
  // An agent that a replayed script starts must not reach the provider either.
  const outer = others.findLast((other) => !other.ended && ancestorPids.includes(other.pid));
  const launch: LaunchRecord = {
    kind: 'launch',
    id: '',
    workspace: window?.workspace ?? registration.cwd,
    windowId: window?.id ?? null,
    network,
    upstreams: originLayer(registration.upstreams).upstreams ?? {},
    cwd: registration.cwd,
    homes: registration.homes,
    pid,
    processMark: processMark(pid),
    ancestorPids,
    command,
    uncaptured: registration.uncaptured ?? null,
    // An id of its own keeps a replay from answering for any other launch.
    replay: replay ? { ...replay, id: randomId() } : outer?.replay,
    tunnel: registration.tunnel,
    compaction: registration.compaction,
    revivesEngine: registration.revivesEngine,
    startedAt: Date.now(),
    seenAt: Date.now(),
    ended: false,
  };
  launch.id = idOf(launch);
  if (replay) launch.replay = { ...replay, id: launch.id };
  return launch;
}

export function isRunning(launch: LaunchRecord): boolean {
  return launch.processMark !== null && processMark(launch.pid) === launch.processMark;
}

/** The launch as the API gives it. */
export function launchOf(record: LaunchRecord): Launch {
  const { id, pid, ancestorPids, command, workspace, windowId, ended, uncaptured, replay } = record;
  const startedAt = toTimestamp(record.startedAt);
  return {
    id,
    pid,
    ancestorPids,
    command,
    workspace,
    windowId,
    startedAt,
    ended,
    uncaptured,
    replay,
  };
}
