import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { costLine } from '../../src/launch/cost-line';
import { shellOf, shellScript } from '../../src/launch/shell-script';
import { cmdPlan } from '../../src/launch/shims/cmd';
import { windowsCommandLine } from '../../src/launch/shims/quoting';
import type { CountedCall } from '../../src/model/totals';

describe('text for a shell', () => {
  it('reaches bash as it was', () => {
    const unit = fc.constantFrom(...`'"\\$\`!;&|(){}*? \n\t#~a北`);
    const values = fc.sample(fc.string({ unit }), 200);
    const changes = Object.fromEntries(values.map((value, index) => [`V${index}`, value]));
    const print = Object.keys(changes).map((name) => `printf '%s\\0' "$${name}"`);
    const script = [shellScript('bash', changes), ...print].join('\n');
    const printed = execFileSync('bash', ['-c', script], { encoding: 'utf8' });
    expect(printed.split('\0').slice(0, -1)).toEqual(values);
  });

  it.each([
    ['fish', String.raw`set -gx A 'it\'s \\ ’ $x';` + '\nset -e B;'],
    ['powershell', '$env:A = "it\'s \\ $([char]8217) `$x";\n$env:B = $null;'],
  ] as const)('is quoted for %s, without names that are code', (shell, expected) => {
    expect(shellScript(shell, { A: "it's \\ ’ $x", B: null, 'C;id': 'x' })).toBe(expected);
  });

  it('is escaped for a batch file, which passes on what was typed by itself', () => {
    const plan = { executable: 'C:\\a b\\x.exe', args: ['-c', 'a="b"', '日本語'], notice: null };
    const files = cmdPlan({ ...plan, changes: { A: '5%|\r\nx', a: null } }, ['日本語']);
    expect(files['plan.cmd'].trim().split('\r\n')).toEqual([
      'set a=',
      'set A=5%%^| x',
      String.raw`set TRACEPANE_COMMAND=^"C:\a b\x.exe^" -c ^"a=\^"b\^"^"`,
    ]);
  });

  it('makes a Windows command line that leaves cmd nothing to act on', () => {
    const word = fc.string({ unit: fc.constantFrom(...'"\\ &|^(=a') });
    fc.assert(
      fc.property(fc.array(word), (words) => {
        const outsideQuotes = windowsCommandLine(words).replace(/"[^"]*("|$)/g, '');
        expect(outsideQuotes).not.toMatch(/[&|^(=]/);
      }),
    );
  });

  it('follows the name of the shell', () => {
    const paths = ['/bin/zsh', '/opt/fish', 'C:\\bin\\pwsh.exe'];
    expect(paths.map(shellOf)).toEqual(['bash', 'fish', 'powershell']);
  });
});

describe('the line of cost', () => {
  const call: CountedCall = {
    kind: 'step',
    status: 200,
    outcome: 'ok',
    usage: { input: 1000, cacheRead: 0, cacheWrite: 0, output: 200 },
    costUsd: 1.5,
    estimatedUsd: null,
    billing: 'metered',
  };
  const unpriced = { ...call, costUsd: null };

  it.each<[CountedCall[], string]>([
    [[call, call], '$3.00 · 2 calls · 2.4k tokens'],
    [[unpriced], 'cost unknown · 1 call · 1.2k tokens · 1 unpriced'],
    [[call, { ...unpriced, usage: null }], '$1.50 · 2 calls · 1.2k tokens · 1 with unknown usage'],
    [
      [{ ...call, billing: 'subscription' }],
      '$1.50 · 1 call · 1.2k tokens · $1.50 of it is the API-price equivalent of a subscription',
    ],
  ])('says what it leaves out', (calls, expected) => {
    expect(costLine(calls)).toBe(`Tracepane: ${expected}`);
  });
});
