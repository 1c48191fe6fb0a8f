import type { RuleName } from '../../model/rules';
import { headerValue } from '../../model/wire';
import type { RuledCall } from './call';

/** False where AWS's signature covers the request. The call then says so. */
export function canBeChanged(call: RuledCall, rule: RuleName): boolean {
  const isSigned = headerValue(call.head.headers, 'authorization')?.startsWith('AWS4-') ?? false;
  if (isSigned) call.mark(rule, 'The request was not changed, since it is signed for AWS.');
  return !isSigned;
}
