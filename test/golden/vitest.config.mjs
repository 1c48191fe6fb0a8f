import { defineConfig } from 'vitest/config';

export default defineConfig({ test: { include: ['test/golden/record.ts'], testTimeout: 120_000 } });
