import { defineConfig } from 'vitest/config';

export default defineConfig({
  // Without these conditions Vitest loads graphql twice, and its instanceof checks fail.
  ssr: { resolve: { conditions: ['module-sync', 'node', 'development|production'] } },
  test: { include: ['test/**/*.test.ts'], testTimeout: 30_000 },
});
