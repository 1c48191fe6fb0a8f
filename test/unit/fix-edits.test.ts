import { describe, expect, test } from 'vitest';
import type { Edit, Setting } from '../../src/clients/fixer';
import { applyEdit, undoEdit } from '../../src/fixes/edit';

const DENY: Setting = { key: ['permissions', 'deny'], value: 'Read(a.lock)', isItem: true };
const TTL: Setting = { key: ['ttl'], value: '1h' };
const LIMIT: Setting = { key: ['limit'], value: 4000 };
const OFF: Setting = { key: ['servers', 'a.b', 'enabled'], value: false };
const MODEL: Setting = { key: ['agents', 'model'], value: 'small' };
const SKILL: Setting = { key: ['skills', 'config'], value: { name: 'pdf' }, isItem: true };
const HAIKU: Setting = { key: ['model'], value: 'haiku' };

function editOf(file: string, ...settings: Setting[]): Edit {
  return { file, reach: 'user', settings };
}

/** Each text marks what is added with «», and what is replaced with ‹›. */
const CASES: [file: string, setting: Setting, text: string][] = [
  ['a.json', TTL, '{\n\t"list": [1,  2]«,\n\t"ttl": "1h"»\n}'],
  ['a.json', TTL, '{"a":1«, "ttl": "1h"»}\n'],
  ['a.json', TTL, '{\n  "ttl":   ‹"5m"›«"1h"»,\n  "z": 1.0\n}\n'],
  ['a.json', DENY, '{\n  "permissions": { "deny": ["x"«, "Read(a.lock)"»] }\n}\n'],
  ['a.json', DENY, '{\n  "permissions": {\n    "deny": [«\n      "Read(a.lock)"\n    »]\n  }\n}\n'],
  ['a.json', DENY, '{«\n  "permissions": {\n    "deny": [\n      "Read(a.lock)"\n    ]\n  }\n»}\n'],
  [
    'a.toml',
    LIMIT,
    "# Mine\nmodel = 'x'  # why«\nlimit = 4000»\n\n# Servers\n[servers.a]\nb = 1.0\n",
  ],
  ['a.toml', LIMIT, '«limit = 4000\n\n»# Servers\n[servers.a]\nlimit = 1\n'],
  ['a.toml', LIMIT, '#:schema x\n«limit = 4000\n»[servers.a]\n'],
  ['a.toml', LIMIT, '# Mine\n«limit = 4000\n»\n[servers.a]\n'],
  ['a.toml', LIMIT, 'limit = ‹9000›«4000» # plenty'],
  [
    'a.toml',
    OFF,
    '[servers."a.b"]\nargs = [\n  "x", # y\n] # z«\nenabled = false»\n\n[servers."a.b".env]\n',
  ],
  ['a.toml', OFF, '[servers]\n"a.b" = { command = "x"«, enabled = false» } # y\n'],
  ['a.toml', OFF, 'servers."a.b".command = "x"«\nservers."a.b".enabled = false»\n'],
  ['a.toml', MODEL, 'a = """\n[agents]\n"""«\n[agents]\nmodel = "small"\n»'],
  ['a.toml', MODEL, '[agents.reviewer]\nmodel = "big"\n«\n[agents]\nmodel = "small"\n»'],
  [
    'a.toml',
    SKILL,
    '[[skills.config]]\nname = "xls"\n# End\n«\n[[skills.config]]\nname = "pdf"\n»',
  ],
  [
    'a.md',
    HAIKU,
    '---\ndescription: Use it: often\nmodel: ‹"opus"›«haiku» # why\n---\nmodel: prose\n',
  ],
  ['a.md', HAIKU, '---\nname: a\ntools:\n  - Read\n«model: haiku\n»---\nText\n---\n'],
];

const SAVED_AS: Record<string, (text: string) => string> = {
  'plain text': (text) => text,
  'CRLF with a BOM': (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`,
};

describe.each(Object.entries(SAVED_AS))('a file saved as %s', (_, save) => {
  const cases = CASES.filter(([, , text]) => text.replace(/«.*?»/gs, '').includes('\n'));
  test.each(save('\n') === '\n' ? CASES : cases)(
    '%s gains only %j, and loses it again',
    (file, setting, text) => {
      const before = save(text.replace(/«.*?»|[‹›]/gs, ''));
      const { after, made } = applyEdit(editOf(file, setting), before);
      expect(after).toBe(save(text.replace(/‹.*?›|[«»]/gs, '')));
      expect(applyEdit(editOf(file, setting), after).made.settings).toEqual([]);
      expect(undoEdit(made, after)).toBe(before);
    },
  );
});

test.each([
  editOf('a.json', DENY, TTL),
  editOf('a.toml', SKILL, { ...SKILL, value: { name: 'xls' } }, LIMIT, MODEL),
  { ...editOf('a.md', HAIKU), template: '---\nname: a\n---\nText\n' },
])('undoing the edit that made $file removes it', (edit) => {
  const { after, made } = applyEdit(edit, null);
  expect(undoEdit(made, after)).toBeNull();
});

test('undoing an edit keeps later ones, and a value that the user has changed since', () => {
  const first = applyEdit(editOf('a.json', DENY, TTL), null);
  const second = applyEdit(editOf('a.json', { ...DENY, value: 'Read(b.lock)' }), first.after);
  const undone = undoEdit(first.made, second.after.replace('1h', '5m'));
  expect(JSON.parse(undone!)).toEqual({ permissions: { deny: ['Read(b.lock)'] }, ttl: '5m' });
});

test.each([
  ['a.json', TTL, '{ // Mine\n}', 'a.json is not valid JSON without comments'],
  ['a.json', DENY, '{ "permissions": { "deny": "all" } }', 'permissions.deny has an unusual form'],
  ['a.toml', LIMIT, 'a = ', 'a.toml is not valid TOML'],
  ['a.toml', SKILL, 'skills.config = [{ name = "xls" }]', 'skills.config has an unusual form'],
  ['a.md', HAIKU, '# Title', 'a.md is not valid Markdown with front matter'],
])('%s is not edited where that could break it: %j', (file, setting, text, reason) => {
  expect(() => applyEdit(editOf(file, setting), text)).toThrow(reason);
});

test('a definition with both kinds of line end is edited as it is', () => {
  const text = (model: string) => `---\r\nname: a\r\nmodel: ${model}\r\n---\r\nLook.\n`;
  expect(applyEdit(editOf('a.md', HAIKU), text('opus')).after).toBe(text('haiku'));
});
