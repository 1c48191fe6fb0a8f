import { defineConfig } from 'vitest/config';

/**
 * Each folder of `test` is a tier, which `npm test` or `npm run test:long` must name. Every tier but
 * `unit` runs what `npm run build` wrote.
 */
function tier(name, timeoutMs, options = {}) {
  const include = [`test/${name}/**/*.test.ts`];
  return {
    test: {
      name,
      include,
      testTimeout: timeoutMs,
      hookTimeout: timeoutMs,
      isolate: false,
      ...options,
    },
  };
}

export default defineConfig({
  test: {
    maxWorkers: 2,
    globalSetup: 'test/support/temporary-root.ts',
    projects: [
      tier('unit', 30_000),
      tier('integration', 60_000),
      // Real provider traffic is not part of the project, so this tier needs to be told where it is.
      ...(process.env.TRACEPANE_CORPUS ? [tier('corpus', 120_000)] : []),
      tier('faults', 400_000),
      tier('wine', 240_000),
      tier('clients', 120_000),
      tier('browser', 90_000),
      tier('editor', 300_000, { globalSetup: 'test/support/editor/global-setup.ts' }),
    ],
  },
});
