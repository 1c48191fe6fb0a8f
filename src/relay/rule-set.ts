import type { ServerResponse } from 'node:http';
import type { Accepted } from './accepted';

/** All that the relay knows of rules. */
export interface RuleSet {
  /** False means that the request takes the relay's plain path. */
  appliesTo(accepted: Accepted): boolean;
  /** Answers a request. `passOn` takes one whose body no rule reads, with the head that they gave it. */
  serve(accepted: Accepted, response: ServerResponse, passOn: (passed: Accepted) => void): void;
  onChange(listener: () => void): void;
}
