// Loaded into test engines. Hundreds of them start in a run, and compiling the same bundles is a
// large part of each start. Node 22 has this built in, as NODE_COMPILE_CACHE.

const { randomUUID } = require('node:crypto');
const { existsSync, readFileSync, renameSync, writeFileSync } = require('node:fs');
const Module = require('node:module');
const path = require('node:path');
const { Script } = require('node:vm');
const { isMainThread } = require('node:worker_threads');

/**
 * By then the functions that a start needs have been compiled too. A cache holds only for the V8
 * flags that it was made with, and the main thread changes them as it starts its workers.
 */
const WARM_AFTER_MS = isMainThread ? 0 : 1000;
const THREAD = isMainThread ? 'main' : 'worker';

const CACHED = ['cli', 'index-worker', 'journal-worker', 'prices', 'yaml'].map((name) =>
  path.resolve(__dirname, `../../dist/${name}.js`),
);
const load = Module._extensions['.js'];

Module._extensions['.js'] = (module, file) => {
  if (!CACHED.includes(file)) return load(module, file);
  const cacheFile = path.join(process.env.TEST_COMPILE_CACHE, `${path.basename(file)}.${THREAD}`);
  const cachedData = existsSync(cacheFile) ? readFileSync(cacheFile) : undefined;
  const source = Module.wrap(readFileSync(file, 'utf8').replace(/^#!/, '//'));
  const script = new Script(source, { filename: file, cachedData });
  if (!cachedData) {
    setTimeout(() => {
      const unfinished = `${cacheFile}.${randomUUID()}`;
      writeFileSync(unfinished, script.createCachedData());
      renameSync(unfinished, cacheFile);
    }, WARM_AFTER_MS).unref();
  }
  const run = script.runInThisContext();
  run(module.exports, Module.createRequire(file), module, file, path.dirname(file));
};
