import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Axis } from '../../webview/pages/session/timeline/axis';

test('the ticks of any axis rise and come to an end, even where it has no length', () => {
  const span = fc.tuple(fc.nat(1e7), fc.oneof(fc.constant(0), fc.nat(1e5)));
  const property = fc.property(fc.array(span), fc.nat(3), (spans, overhang) => {
    const axis = new Axis(spans.map(([start, length]) => ({ start, end: start + length })));
    const ticks = axis.ticks(0, axis.length * (1 + overhang), axis.length / 10);
    expect(ticks.every((tick, at) => at === 0 || tick > ticks[at - 1])).toBe(true);
  });
  fc.assert(property, { examples: [[[[5000, 0]], 0]] });
});
