import { hash } from 'node:crypto';
import { chmod, copyFile, mkdir, rm, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { parseArgs } from 'node:util';
import * as esbuild from 'esbuild';
import { engineBuild, extensionBuild } from './scripts/bundles.mjs';
import { bundledPackages, noticesOf, sbomOf } from './scripts/third-party.mjs';

const require = createRequire(import.meta.url);
const { watch, sbom } = parseArgs({
  options: { watch: { type: 'boolean', default: false }, sbom: { type: 'string' } },
}).values;

/** Prints the lines that the watch task's problem matcher waits for. */
const watchMarkers = {
  name: 'watch-markers',
  setup(build) {
    build.onStart(() => console.log('[watch] build started'));
    build.onEnd(() => console.log('[watch] build finished'));
  },
};

const common = {
  bundle: true,
  outdir: 'dist',
  minify: !watch,
  sourcemap: watch,
  metafile: !watch,
  logLevel: 'warning',
  plugins: watch ? [watchMarkers] : [],
};

/** Names the code that makes facts of a call. Stored facts last until it changes. */
async function readerHash() {
  const { outputFiles } = await esbuild.build({
    entryPoints: [
      'src/facts/reader.ts',
      'src/history/index/text-filter.ts',
      'src/history/index/facts-files.ts',
      'src/journal/reader.ts',
    ],
    bundle: true,
    minify: true,
    platform: 'node',
    outdir: 'unwritten',
    write: false,
  });
  return hash('sha256', outputFiles.map(({ text }) => text).join('')).slice(0, 16);
}

const node = {
  ...common,
  define: { READER_HASH: JSON.stringify(await readerHash()) },
  platform: 'node',
  target: 'node20.19',
  // With `require` in place of `import()`, a bundle needs no module loader, and its code can be cached.
  supported: { 'dynamic-import': false },
  mainFields: ['module', 'main'],
  external: ['bufferutil', 'utf-8-validate'],
  entryPoints: {
    cli: 'src/cli/main.ts',
    mcp: 'src/cli/mcp-server.ts',
    shim: 'src/launch/shims/main.ts',
    keeper: 'src/engine/lifetime/keeper-main.ts',
    'journal-worker': 'src/recorder/worker.ts',
    'index-worker': 'src/engine/index-worker.ts',
    otlp: 'src/transfer/otlp/exporter.ts',
  },
};

const browser = {
  ...common,
  platform: 'browser',
  target: 'es2022',
  entryPoints: {
    webview: 'webview/main.ts',
    dashboard: 'webview/hosts/browser/themes.css',
    viewer: 'webview/hosts/file/main.ts',
  },
  loader: { '.ttf': 'file' },
  assetNames: '[name]',
};

// What an earlier build left would go into the VSIX.
await rm('dist', { recursive: true, force: true });
await mkdir('dist');
await copyFile('media/icon.svg', 'dist/icon.svg');
await copyFile(require.resolve('sql.js/dist/sql-wasm.wasm'), 'dist/sql-wasm.wasm');

const builds = [engineBuild(node), extensionBuild(node), browser];
if (watch) {
  for (const options of builds) await (await esbuild.context(options)).watch();
} else {
  const results = await Promise.all(builds.map((options) => esbuild.build(options)));
  await chmod('dist/cli.js', 0o755);
  const packages = bundledPackages(results.map(({ metafile }) => metafile));
  await writeFile('dist/THIRD-PARTY-NOTICES.txt', noticesOf(packages));
  if (sbom) await writeFile(sbom, sbomOf(packages));
}
