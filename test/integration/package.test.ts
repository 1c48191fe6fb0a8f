import { readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import manifest from '../../package.json';
import { MIB } from '../../src/model/units';
import { DIST } from '../support/engine';
import { packedVsix, vsce } from '../support/vsce';

const ROOT = path.dirname(DIST);
const read = (file: string) => readFileSync(path.join(ROOT, file), 'utf8');
const { commands, configuration, walkthroughs } = manifest.contributes;
const steps = walkthroughs.flatMap((walkthrough) => walkthrough.steps);

describe('the VSIX', () => {
  it('is packed with no warning, in under 3 MB', async () => {
    const { file, printed } = await packedVsix();
    expect(printed).toContain('Packaged');
    expect(printed).not.toMatch(/warning/i);
    expect(statSync(file).size).toBeLessThan(3 * MIB);
  });

  it("holds what the manifest names and the README's pictures, and no source", async () => {
    const files = (await vsce('ls')).trim().split(/\r?\n/);
    const named = [manifest.icon, manifest.main.slice(2), ...steps.map(({ media }) => media.svg)];
    named.push(...[...read('README.md').matchAll(/!\[.*?\]\((.+?)\)/g)].map(([, file]) => file));
    const legal = ['LICENSE', 'CHANGELOG.md', 'dist/THIRD-PARTY-NOTICES.txt'];
    expect(files).toEqual(expect.arrayContaining([...named, ...legal, 'dist/sql-wasm.wasm']));
    expect(files.filter((file) => /^(src|test|webview|node_modules)\//.test(file))).toEqual([]);
  });
});

describe('the manifest', () => {
  it('has a square icon of 128 pixels or more', () => {
    const png = readFileSync(path.join(ROOT, manifest.icon));
    const [width, height] = [png.readUInt32BE(16), png.readUInt32BE(20)];
    expect(width).toBeGreaterThanOrEqual(128);
    expect(height).toBe(width);
  });

  it('describes every setting', () => {
    const settings = [configuration].flat().flatMap(({ properties }) => Object.entries(properties));
    const bare = settings.filter(([, setting]) => {
      return !('description' in setting || 'markdownDescription' in setting);
    });
    expect(settings).not.toEqual([]);
    expect(bare).toEqual([]);
  });

  it('gives each step of the walkthrough an action that exists', () => {
    const known = commands.map(({ command }) => command);
    for (const { description } of steps) {
      const linked = [...description.matchAll(/\(command:([\w.]+)\)/g)].map(([, id]) => id);
      expect(linked).not.toEqual([]);
      expect(known).toEqual(expect.arrayContaining(linked));
    }
  });

  it("is at the changelog's newest version", () => {
    expect(/^## (\d.+)$/m.exec(read('CHANGELOG.md'))?.[1]).toBe(manifest.version);
  });
});

describe('the third-party notices', () => {
  const notices = read('dist/THIRD-PARTY-NOTICES.txt');
  const names = [...notices.matchAll(/^-{80}\n(\S+) \d\S* \(.+\)$/gm)].map(([, name]) => name);

  it('name what is bundled, at first hand or not, and no tool', () => {
    const bundled = ['sql.js', 'undici', 'lit-html', '@vscode/codicons', '@microsoft/fast-element'];
    expect(names).toEqual(expect.arrayContaining(bundled));
    for (const tool of ['esbuild', 'vitest', 'typescript']) expect(names).not.toContain(tool);
  });

  it("carry a package's own licence", () => {
    expect(notices).toContain(read('node_modules/undici/LICENSE').trim());
  });
});
