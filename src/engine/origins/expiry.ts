import { existsSync } from 'node:fs';
import { DAY } from '../../model/units';
import { routeKeyOf } from './launches';
import type { LaunchRecord, OriginRecord } from './records';

const ENDED_LAUNCH_KEPT_FOR = 7 * DAY;
const MAX_ENDED_LAUNCHES = 200;
const ABANDONED_AFTER = 90 * DAY;

function isAbandoned({ seenAt, workspace }: OriginRecord): boolean {
  return Date.now() - seenAt > ABANDONED_AFTER && workspace !== null && !existsSync(workspace);
}

/**
 * The origins to forget. Nothing tells whether a process still holds an origin's id, as tmux does
 * long after its shell has closed. So every window stays, and so does the latest launch of each
 * route, which answers for the others. They go only once their folder is gone and long unused.
 */
export function expired(
  records: OriginRecord[],
  isWindowAlive: (id: string) => boolean,
): OriginRecord[] {
  const gone = records
    .filter((record) => (record.kind === 'window' ? !isWindowAlive(record.id) : record.ended))
    .sort((a, b) => b.seenAt - a.seenAt);
  const launches = gone.filter((record) => record.kind === 'launch');
  const latest = new Map(launches.toReversed().map((launch) => [routeKeyOf(launch.id), launch]));

  const isSpare = (launch: LaunchRecord) => {
    return launch.replay !== undefined || latest.get(routeKeyOf(launch.id)) !== launch;
  };
  const surplus = launches.filter((launch, rank) => {
    const isOld = rank >= MAX_ENDED_LAUNCHES || Date.now() - launch.seenAt > ENDED_LAUNCH_KEPT_FOR;
    return isOld && isSpare(launch);
  });
  return [...surplus, ...gone.filter(isAbandoned)];
}
