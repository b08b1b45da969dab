import { z } from 'zod';
import { expandHome, isLoopback } from './client/local/addresses.ts';
import { DEFAULTS } from './client/product.ts';
import { validate } from './model/errors.ts';

const count = z.number().int().positive();
const names = z.array(z.string().min(1)).default([]);

/** Every option and its default. */
export const optionsSchema = z.strictObject({
  port: z
    .number()
    .int()
    .min(0)
    .max(65535)
    .default(DEFAULTS.port)
    .describe('Port of the Debug Service. 0 picks a free one.'),
  host: z.string().min(1).default(DEFAULTS.host).describe('Address to bind. Any but loopback forces auth "all".'),
  storeDir: z.string().min(1).default(DEFAULTS.storeDir).describe('Folder that holds the recordings.'),
  maxRuns: count.default(100).describe('Runs held in memory. Deletes nothing.'),
  auth: z
    .enum(['effects', 'all', 'none'])
    .default('effects')
    .describe("What the gateway's own OS user needs the token for. Any other always needs it."),
  allowedHosts: names.describe('Further Host headers to accept, such as "localhost:9000" behind a tunnel.'),
  allowedOrigins: names.describe('Further Origin headers to accept, such as "http://localhost:5173".'),
  excludeAgents: names.describe('Ids of agents that are not recorded.'),
  excludeSessions: names.describe('Keys of sessions that are not recorded; * stands for any text.'),
  maxConcurrentForks: count.default(4).describe('Forks that may run at once.'),
  importQuotaMb: count.default(2048).describe('Total size of imported runs, in MiB.'),
  forkQuotaMb: count.default(1024).describe('Total size of forks, in MiB.'),
  workspace: z
    .strictObject({
      record: z.boolean().default(true).describe("Whether the workspace's files are recorded with each run."),
      exclude: names.describe('Further paths that are not recorded, as patterns of a .gitignore file.'),
      maxFiles: count.default(100_000).describe('Most files in one snapshot.'),
      maxSizeMb: z.number().positive().default(1024).describe('Largest snapshot, in MiB.'),
      maxFileSizeMb: z.number().positive().default(10).describe('Largest file that is recorded, in MiB.'),
    })
    .prefault({})
    .describe("Snapshots of the agent's files."),
  copyLimits: z
    .strictObject({
      diskMb: count
        .default(10_240)
        .describe('Disk space that a fork may add to its copy, in MiB. Less if the disk is low.'),
      memoryMb: count
        .optional()
        .describe("Memory of a fork's commands together, in MiB. By default half the machine's."),
      processes: count.default(4096).describe("Processes and threads of a fork's commands together."),
    })
    .prefault({})
    .describe("Limits of a fork's private copy. Past one, the fork is stopped."),
  retention: z
    .strictObject({
      maxAgeDays: z.number().positive().optional().describe('Delete runs older than this.'),
      maxSizeMb: z.number().positive().optional().describe('Delete the oldest runs while the store is larger, in MiB.'),
    })
    .default({})
    .describe('Nothing is deleted unless a limit is set.'),
  // Addresses are checked where they are used, so that a wrong one does not stop the recording.
  mirror: z
    .strictObject({
      url: z.string().min(1).optional().describe('URL of the database. The default is OCDT_DATABASE_URL.'),
      name: z.string().min(1).max(100).describe("This gateway's name, which no other gateway of the fleet has."),
    })
    .optional()
    .describe('Copies the runs to a PostgreSQL database that several gateways share.'),
  otlp: z
    .strictObject({
      endpoint: z.string().min(1).describe('URL of the receiver.'),
      headers: z.record(z.string(), z.string()).default({}).describe('Sent with each request.'),
      content: z.boolean().default(false).describe('Whether messages, arguments and results are sent too, redacted.'),
      viewerUrl: z.string().min(1).optional().describe("Base of the links back. The default is the service's address."),
      serviceName: z.string().min(1).default('openclaw').describe('The service.name of the traces.'),
    })
    .optional()
    .describe('Sends finished runs to an OTLP/HTTP receiver, as traces.'),
});

export type Options = z.input<typeof optionsSchema>;
export type Settings = z.output<typeof optionsSchema>;

export function resolveSettings(options: unknown): Settings {
  const settings = validate(optionsSchema, options ?? {}, 'options');
  if (settings.mirror) settings.mirror.url ??= process.env.OCDT_DATABASE_URL || undefined;
  return {
    ...settings,
    storeDir: expandHome(settings.storeDir),
    auth: isLoopback(settings.host) ? settings.auth : 'all',
  };
}
