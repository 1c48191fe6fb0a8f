import { lstatSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { saveSetting } from '../../../src/config/save';
import { fileLayer } from '../../../src/config/sources';
import type { SettingChange } from '../../../src/model/settings';
import { temporaryDirectory } from '../../support/environment';

const CHANGES: SettingChange[] = [
  { key: 'retentionDays', value: 7 },
  { key: 'retentionDays', value: 30 },
  { key: 'price', model: 'team: #1', price: 'gpt-5' },
  { key: 'price', model: 'house', price: 'gpt-5' },
  { key: 'price', model: 'House', price: { input: 1, output: 5 } },
  { key: 'figuresOnly', folder: '/repos/a', on: true },
  { key: 'figuresOnly', folder: '/repos/b', on: true },
  { key: 'figuresOnly', folder: '/repos/b', on: true },
  { key: 'figuresOnly', folder: '/repos/a', on: false },
];
const SAVED = {
  retentionDays: 30,
  pricing: { priceAs: { 'team: #1': 'gpt-5' }, overrides: { house: { input: 1, output: 5 } } },
  figuresOnly: ['/repos/b'],
};

function fileWith(text: string | Buffer | null): string {
  const file = join(temporaryDirectory(), text === null ? 'not-yet' : '', 'config.yaml');
  if (text !== null) writeFileSync(file, text);
  return file;
}

test.each([
  ['no file', null],
  ['an empty file', ''],
  ['only comments', '# one\n# two\n'],
  ['an empty document', '---\n# one\n'],
  [
    'keys with nothing after them',
    'pricing: # one\n  # two\nfiguresOnly: # three\nretentionDays: # four\n',
  ],
  [
    'values with comments',
    '# one\n\nretentionDays: 90 # two\n# three\npricing:\n    priceAs: {} # four\n',
  ],
  ['Windows line ends and a byte order mark', '\ufeff# one\r\nretentionDays: 1 # two\r\n'],
])('settings are saved, and saved again, in %s', (_, text) => {
  const file = fileWith(text);
  for (const change of CHANGES) saveSetting(file, change);
  expect(fileLayer(file)).toEqual(SAVED);
  const saved = readFileSync(file, 'utf8');
  for (const comment of text?.match(/# \w+/g) ?? []) expect(saved).toContain(comment);
  expect(/[^\r]\n/.test(saved)).toBe(!text?.includes('\r'));
});

test('only the changed line changes, and a link to the file stays a link', () => {
  const text = (days: number, folders: string) =>
    `# Mine\nport: 7411\n\nretentionDays: ${days} # for the audit\nfiguresOnly: [${folders}]\n`;
  const file = fileWith(text(90, '~/acme, "/repos/bank"'));
  symlinkSync(file, `${file}.link`);
  saveSetting(`${file}.link`, { key: 'retentionDays', value: 30 });
  saveSetting(`${file}.link`, { key: 'figuresOnly', folder: join(homedir(), 'acme'), on: false });
  expect(readFileSync(file, 'utf8')).toBe(text(30, '"/repos/bank"'));
  expect(lstatSync(`${file}.link`).isSymbolicLink()).toBe(true);
});

test("a price takes its comments to the other table, and the file's own layout stays", () => {
  const other = '        other: { input: 1, output: 2 }   # list price\n';
  const start = '\ufeffpricing:\n    overrides:\n';
  const own = '        # from the contract\n        acme: { input: 0.40, output: 2 } # deal\n';
  const file = fileWith(start + own + other);

  saveSetting(file, { key: 'price', model: 'ACME', price: 'gpt-5' });
  const moved = '    priceAs:\n        # from the contract\n        acme: gpt-5 # deal\n';
  expect(readFileSync(file, 'utf8')).toBe(start + other + moved);
});

test.each<[string, SettingChange, RegExp]>([
  ['port: 1\nport: 2\n', { key: 'retentionDays', value: 7 }, /config\.yaml:2/],
  ['port: 1\n', { key: 'retentionDays', value: 1.5 }, /retentionDays: must be a whole number/],
  ['port: 1\n', { key: 'figuresOnly', folder: 'repos', on: true }, /must be an absolute path/],
])('%j is left as it is when a change is refused', (text, change, cause) => {
  const file = fileWith(text);
  expect(() => saveSetting(file, change)).toThrow(cause);
  expect(readFileSync(file, 'utf8')).toBe(text);
});
