import { globSync } from 'tinyglobby';
import { defineConfig } from 'vitest/config';

/** What `npm test` runs: all that needs no process of its own, and a journey through each part. */
const QUICK = globSync([
  'test/{unit,corpus}/**',
  'test/integration/{relay,recorder,wire,masking,grouping}*',
  'test/integration/{api,rules}/*',
  'test/clients/{claude-code-subagents,codex,opencode,gemini-cli}.*',
  'test/browser/reading.*',
  'test/editor/trace-panel.*',
]);

/** `--mode quick` and `--mode long` each run their share of the files. With neither, all run. */
function isInMode(file, mode) {
  if (mode === 'quick') return QUICK.includes(file);
  return mode === 'long' ? !QUICK.includes(file) : true;
}

export default defineConfig(({ mode }) => {
  /** Each folder of `test` is a tier. Every tier but `unit` runs what `npm run build` wrote. */
  function tier(name, timeoutMs, options = {}) {
    const include = globSync(`test/${name}/**/*.test.ts`).filter((file) => isInMode(file, mode));
    const timeouts = { testTimeout: timeoutMs, hookTimeout: timeoutMs };
    const setupFiles = 'test/support/property-seed.ts';
    return { test: { name, include, setupFiles, isolate: false, ...timeouts, ...options } };
  }

  return {
    test: {
      // Spawned parts often wait, so two cores keep three files busy.
      maxWorkers: 3,
      globalSetup: 'test/support/temporary-root.ts',
      projects: [
        tier('unit', 60_000),
        tier('integration', 90_000),
        // Real provider traffic is not part of the project, so this tier needs to be told where it is.
        ...(process.env.TRACEPANE_CORPUS ? [tier('corpus', 120_000)] : []),
        tier('faults', 400_000),
        tier('wine', 240_000),
        tier('clients', 120_000),
        tier('browser', 90_000),
        tier('editor', 300_000, { globalSetup: 'test/support/editor/global-setup.ts' }),
      ],
    },
  };
});
