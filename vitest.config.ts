import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';
import { SlowestFirst } from './test/support/slowest-first.ts';

const source = fileURLToPath(new URL('src', import.meta.url));

export default defineConfig({
  resolve: {
    alias: [
      { find: /^stillwell$/, replacement: `${source}/index.ts` },
      { find: /^stillwell\/(.*)$/, replacement: `${source}/$1.ts` },
    ],
  },
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: ['test/support/global-setup.ts'],
    testTimeout: 60_000,
    hookTimeout: 60_000,
    // More than the cores, since the cluster tests mostly wait for Kafka's timeouts.
    maxWorkers: 4,
    sequence: { sequencer: SlowestFirst },
    expect: { poll: { timeout: 30_000, interval: 25 } },
  },
});
