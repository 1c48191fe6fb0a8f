import { describe, expect, it } from 'vitest';
import { productOf } from '../../src/clients';
import { identityOf, parentIdentityOf } from '../../src/clients/identity';

describe('identity headers', () => {
  it('takes the first non-empty one by rank, in any letter case', () => {
    const headers = [
      ['Session-Id', 'root'],
      ['X-TRACEPANE-SESSION', '  '],
      ['THREAD-ID', 'child'],
    ] as const;
    expect(identityOf(headers)).toBe('child');
  });

  it('reads no parentage from a shared Session-Id', () => {
    expect(parentIdentityOf([['Session-Id', 'root']])).toBeNull();
    expect(parentIdentityOf([['X-Parent-Thread-Id', 'root']])).toBe('root');
  });

  it.each([
    ['claude-cli/2.1.358 (external, cli)', 'claude-cli'],
    ['OpenAI/JS 7.79.0', 'OpenAI/JS'],
    ['GeminiCLI-tui/0.72.0/gemini-2.5-flash', 'GeminiCLI-tui'],
  ])('names the product of %s', (userAgent, product) => {
    expect(productOf([['User-Agent', userAgent]])).toBe(product);
  });
});
