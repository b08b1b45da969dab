import { defineConfig } from 'vitest/config';

const MINUTE = 60_000;

export default defineConfig({
  // Without these conditions Vitest loads graphql twice, and its instanceof checks fail.
  ssr: { resolve: { conditions: ['module-sync', 'node', 'development|production'] } },
  test: {
    projects: [
      {
        extends: true,
        test: {
          name: 'unit',
          include: ['test/**/*.test.ts'],
          exclude: ['test/gateway/**'],
          sequence: { groupOrder: 1 },
          testTimeout: MINUTE / 2,
        },
      },
      {
        extends: true,
        // A gateway needs both cores to start, so these run one file at a time, after the rest.
        test: {
          name: 'gateway',
          include: ['test/gateway/**/*.test.ts'],
          globalSetup: 'test/gateway/support/pack.ts',
          fileParallelism: false,
          sequence: { groupOrder: 2 },
          testTimeout: 4 * MINUTE,
          hookTimeout: 8 * MINUTE,
        },
      },
    ],
  },
});
