import { MIB } from '../model/units';

export type Side = 'request' | 'changed request' | 'response';

export const UNFINISHED_REQUEST_GAP = 'The call ended before all of the request had arrived.';

export function overLimitGap(side: Side, limit: number): string {
  const size = limit % MIB === 0 ? `${limit / MIB} MB` : `${limit} bytes`;
  return `The ${side} is over the limit for a stored body, so only its first ${size} are stored.`;
}

export function notRecordedGap(side: Side, cause: string): string {
  return `Part of the ${side} was not recorded: ${cause}.`;
}
