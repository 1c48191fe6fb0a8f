import { expect, test } from 'vitest';
import { pricingSettingsSchema } from '../../../src/pricing';
import { priceAsProblems } from '../../../src/pricing/price-as';

function problemsOf(target: string, hosts: string[] = []): string[] {
  const overrides = { mine: { input: 1, output: 1 } };
  const settings = pricingSettingsSchema.parse({ overrides, priceAs: { team: target } });
  return priceAsProblems(settings, () => hosts);
}

test.each(['claude-sonnet-4-5', 'claude-sonnet-4-5-20250929', 'GPT-5', 'mine'])(
  'a model can be priced as %s',
  (target) => expect(problemsOf(target)).toEqual([]),
);

test.each(['claude-sonet-4-5', 'claude-sonnet-4-55', 'team'])(
  '%s is named as a fault',
  (target) => {
    expect(problemsOf(target, ['api.anthropic.com', ''])).toEqual([
      `pricing.priceAs: "team" cannot be priced as "${target}", which has no price.`,
    ]);
  },
);

test('a target may be one that only an upstream in use lists', () => {
  expect(problemsOf('llama-3.3-70b-versatile')).toHaveLength(1);
  expect(problemsOf('llama-3.3-70b-versatile', ['api.groq.com'])).toEqual([]);
});
