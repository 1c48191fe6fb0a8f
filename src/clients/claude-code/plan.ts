import { DAY, HOUR } from '../../model/units';
import { headerValue } from '../../model/wire';
import type { Plan } from '../client';
import { numberIn, planGauge, windowName } from '../gauge';

/** Its value is a fraction. */
const WINDOW = /^anthropic-ratelimit-unified-(\d+)([hd])(?:[_-](\w+))?-utilization$/;

export const claudePlan: Plan = {
  pays: (headers) => /^bearer +sk-ant-oat/i.test(headerValue(headers, 'authorization') ?? ''),
  limitsIn(headers) {
    return [...headers].flatMap(([header, value]) => {
      const [, count, unit, model] = WINDOW.exec(header) ?? [];
      const used = count ? numberIn(value) : undefined;
      if (used === undefined) return [];
      const windowMs = Number(count) * (unit === 'h' ? HOUR : DAY);
      const name = model ? `${windowName(windowMs)}, ${model}` : windowName(windowMs);
      const reset = numberIn(headers.get(header.replace(/utilization$/, 'reset')));
      return planGauge('Claude', name, windowMs, used, reset);
    });
  },
};
