import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import type { Command } from 'commander';
import { describe, expect, it, vi } from 'vitest';
import * as z from 'zod';
import manifest from '../../package.json';
import { COMMANDS } from '../../src/cli/commands';
import { EXIT } from '../../src/cli/exit-codes';
import { loadSources } from '../../src/config/load';
import { dataDirectory } from '../../src/config/paths';
import { configSchema } from '../../src/config/schema';
import { sharedSettings } from '../../src/engine/origins/editor-settings';
import { editorSettings } from '../../src/extension/common/settings';
import { ROOT } from '../support/checkout';
import { servedRoutes, tabledRoutes } from '../support/routes';

// Each check runs both ways. In a failure, "+" is documented but not in the code, and "-" is in the
// code but not documented.

vi.mock('vscode', () => ({
  workspace: { getConfiguration: () => ({ inspect: () => ({ globalValue: {} }) }) },
}));

const page = (name: string) => readFileSync(path.join(ROOT, 'docs', name), 'utf8');
const found = (text: string, pattern: RegExp) =>
  [...text.matchAll(pattern)].map(([, each]) => each);
const sorted = (names: Iterable<string>) => [...new Set(names)].sort();

function section(text: string, heading: string): string {
  return text.split(/^## /m).find((part) => part.startsWith(`${heading}\n`)) ?? '';
}

/** The cells of each row of a text's tables, without the headings. */
function rowsOf(text: string): string[][] {
  const bodies = found(text, /^\| -[-| ]+\n((?:\|.*\n)+)/gm).join('');
  return found(bodies, /^\|(.*)\|$/gm).map((row) =>
    row.split(/(?<!\\)\|/).map((cell) => cell.trim()),
  );
}

const firstCells = (text: string) =>
  rowsOf(text)
    .map(([cell]) => cell)
    .join('\n');

it('api.md lists the routes of the table, and the engine serves just those', () => {
  const listed = found(firstCells(page('api.md')), /`([A-Z]+ \/[^`?]*)/g);
  expect(sorted(listed)).toEqual(sorted(tabledRoutes()));
  expect(sorted(servedRoutes())).toEqual(sorted(tabledRoutes()));
});

describe('cli.md', () => {
  const manual = page('cli.md');
  const commands = COMMANDS.map((create) => create());
  const flagsIn = (text: string) => found(text, /`(--[\w-]+)/g);
  const common = flagsIn(firstCells(section(manual, 'Common flags')));

  function flagsOf(command: Command): string[] {
    const own = command.options.flatMap(({ long, hidden }) => (long && !hidden ? long : []));
    return [...own, ...command.commands.flatMap(flagsOf)];
  }

  it('lists the commands', () => {
    const listed = found(firstCells(section(manual, 'Commands')), /`tracepane (\w+)/g);
    expect(sorted(listed)).toEqual(sorted(commands.map((command) => command.name())));
  });

  it.each(commands.map((command) => [command.name(), command] as const))(
    'has the flags of %s under its heading, or among the common ones',
    (name, command) => {
      const flags = flagsOf(command);
      const listed = flagsIn(section(manual, `\`tracepane ${name}\``));
      const shared = common.filter((flag) => flags.includes(flag));
      expect(sorted([...listed, ...shared])).toEqual(sorted(flags));
    },
  );

  it('calls no flag common that is not', () => {
    const users = (flag: string) => commands.filter((each) => flagsOf(each).includes(flag));
    expect(common.filter((flag) => users(flag).length < 2)).toEqual([]);
  });

  it('lists the exit codes', () => {
    const listed = firstCells(section(manual, 'Exit codes')).split('\n');
    expect(listed).toEqual(Object.values(EXIT).map(String));
  });
});

describe('configuration.md', () => {
  const manual = page('configuration.md');
  const rows = rowsOf(section(manual, 'Keys')).map(([key, sources, editor, initial]) => {
    return { key: key.replaceAll('`', ''), sources, inEditor: editor === 'yes', initial };
  });

  function keysOf(schema: z.core.$ZodType, above: string[] = []): string[] {
    if ('innerType' in schema._zod.def)
      return keysOf(schema._zod.def.innerType as z.ZodType, above);
    // A rule is one key, whose fields docs/rules.md describes.
    const isRule = above[0] === 'rules' && above.length === 2;
    if (isRule || !(schema instanceof z.ZodObject)) return [above.join('.')];
    return Object.entries(schema.shape).flatMap(([key, inner]) => keysOf(inner, [...above, key]));
  }

  it('lists the keys', () => {
    expect(sorted(rows.map(({ key }) => key))).toEqual(sorted(keysOf(configSchema)));
  });

  it('has the default of each key, where it gives one as code', () => {
    const defaults = configSchema.parse({});
    const stated = rows.filter(({ initial }) => /^`[^`]+`$/.test(initial));
    expect(stated.length).toBeGreaterThan(4);
    for (const { key, initial } of stated) {
      expect(defaults).toHaveProperty(
        key,
        expect.toSatisfy((value) => `\`${value}\`` === initial),
      );
    }
  });

  it('lists the variables', async () => {
    const read: string[] = [];
    const values: NodeJS.ProcessEnv = { TRACEPANE_CONFIG: '/dev/null' };
    const env = new Proxy(values, { get: (_, name: string) => (read.push(name), values[name]) });
    loadSources(env);
    await dataDirectory(env);
    const listed = found(section(manual, 'Keys') + section(manual, 'Files'), /`(TRACEPANE_\w+)`/g);
    expect(sorted(listed)).toEqual(sorted(read.filter((name) => name.startsWith('TRACEPANE_'))));
  });

  it("lists the manifest's settings", () => {
    const own = found(firstCells(section(manual, 'Settings of the editor alone')), /`([\w.]+)`/g);
    const shared = rows.filter(({ inEditor }) => inEditor).map(({ key }) => `tracepane.${key}`);
    const declared = Object.keys(manifest.contributes.configuration.properties);
    expect(sorted([...shared, ...own])).toEqual(sorted(declared));
  });

  it('marks as settings the keys that a window sends and the engine takes', () => {
    const marked = sorted(
      rows.filter(({ inEditor }) => inEditor).map(({ key }) => key.split('.')[0]),
    );
    expect(marked).toEqual(sorted(Object.keys(editorSettings())));

    const wrong = Object.fromEntries(marked.map((key) => [key, Symbol()]));
    const checked = found(
      sharedSettings(wrong, {}).problems.join('\n'),
      /^Setting tracepane\.(\w+)/gm,
    );
    expect(marked).toEqual(sorted([...checked, 'upstreams']));
  });
});

const PAGES = readdirSync(path.join(ROOT, 'docs')).filter((name) => name.endsWith('.md'));

it.each([...PAGES, '../README.md'])('the links of %s lead somewhere', (name) => {
  const anchorOf = (heading: string) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-');
  const broken = found(page(name), /\]\((?!http)([^)]+)\)/g).filter((link) => {
    const [target, anchor] = link.split('#');
    const file = target && path.join(path.dirname(name), target);
    if (!existsSync(path.join(ROOT, 'docs', file))) return true;
    return (
      anchor !== undefined &&
      !found(page(file || name), /^#+ (.+)/gm)
        .map(anchorOf)
        .includes(anchor)
    );
  });
  expect(broken).toEqual([]);
});
