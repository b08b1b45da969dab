import { globSync, readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

const MINUTE = 60_000;
const WITH_GATEWAY = ['test/gateway/*.test.ts', 'test/installs/*.test.ts'];

/** These start processes, or try thousands of cases. Add a file here once it takes over five seconds. */
const SLOW = [
  'api/{client,other-users,rest,subscriptions}',
  'breakpoints/forks',
  'claude-code/*',
  'cli/{check,fork,long-runs,service,terminal}',
  'confinement/*',
  'docs/*',
  'experiments/{blame,check,check-verdicts,commands,own-copy,running,search,shapes}',
  'fix/{apply,search}',
  'forks/properties',
  'import/{codex,odd-values,reading}',
  'mcp/investigation',
  'otlp/traces',
  'process/supervisor',
  'store/{crash,deletion,failing-disk,low-disk,properties,search}',
  'suites/travel',
  'workspace/snapshots',
].map((name) => `test/${name}.test.ts`);

const NEEDS_A_PROGRAM = /\/(postgres|pgbouncer|chromium|browser)\.ts'/;
/** The unit tests share their modules, so none of them may replace one. */
const REPLACES_MODULES = /\bvi\.(mock|resetModules)\(/;

const INTEGRATION = [
  ...SLOW,
  ...globSync('test/**/*.test.ts', { cwd: import.meta.dirname, exclude: WITH_GATEWAY }).filter((path) => {
    const source = readFileSync(new URL(path, import.meta.url), 'utf8');
    return NEEDS_A_PROGRAM.test(source) || REPLACES_MODULES.test(source);
  }),
];

export default defineConfig({
  // Without these conditions Vitest loads graphql twice, and its instanceof checks fail.
  ssr: { resolve: { conditions: ['module-sync', 'node', 'development|production'] } },
  test: {
    // Tests often wait, for a timer or another process. The projects start in the order of their names, so the long
    // gateway files come first, and the short files fill the cores beside them.
    maxWorkers: availableParallelism() + 1,
    // A limit only has to end a test that hangs, so it allows for a busy machine.
    testTimeout: 2 * MINUTE,
    hookTimeout: 2 * MINUTE,
    unstubEnvs: true,
    projects: [
      {
        extends: true,
        test: {
          name: 'gateway',
          include: WITH_GATEWAY,
          globalSetup: 'test/gateway/support/pack.ts',
          testTimeout: 25 * MINUTE,
          hookTimeout: 15 * MINUTE,
        },
      },
      { extends: true, test: { name: 'integration', include: INTEGRATION } },
      {
        extends: true,
        // Loading the service takes longer than most of these files' tests, so a worker does it once.
        test: {
          name: 'unit',
          include: ['test/**/*.test.ts'],
          exclude: [...WITH_GATEWAY, ...INTEGRATION],
          isolate: false,
        },
      },
    ],
  },
});
