import { type ServiceStatus, statusOf } from '../../src/app/health.ts';
import { diskUsageOf, type FollowerReport, isRecording, type ProcessStatus } from '../../src/app/status.ts';
import { VERSION } from '../../src/client/product.ts';
import { readersUnder } from '../../src/http/access.ts';
import type { HookActivity } from '../../src/recording/monitor.ts';
import type { StoreStatus } from '../../src/store/contracts/upkeep.ts';
import type { DiskRoom, DiskUse } from '../../src/store/disk-room.ts';
import { builder } from '../builder.ts';
import { enumOf } from '../types/enums.ts';
import { AgentSetupRef } from './runtimes.ts';

const HookActivityRef = builder.objectRef<HookActivity>('HookActivity').implement({
  description: 'The events that came by one hook since the service started.',
  fields: (t) => ({
    hook: t.exposeString('hook', { description: "The hook's name." }),
    count: t.expose('count', { type: 'Long', description: 'How many came.' }),
    lastAt: t.expose('lastAt', { type: 'DateTime', description: 'When the last one came.' }),
  }),
});

const DebuggerProcess = builder.objectRef<ProcessStatus>('DebuggerProcess').implement({
  description: "The process in which the service runs beside a gateway. The counts go back to the gateway's start.",
  fields: (t) => ({
    pid: t.exposeInt('pid', { description: 'Its process id.' }),
    memoryBytes: t.field({
      type: 'Long',
      description: 'Its resident memory.',
      resolve: () => process.memoryUsage.rss(),
    }),
    restarts: t.exposeInt('restarts', { description: 'How often it was started again, after it died or hung.' }),
    lostEvents: t.expose('lostEvents', { type: 'Long', description: "The gateway's events that were not recorded." }),
    cutRuns: t.exposeInt('cutRuns', { description: 'The runs that were open when it died.' }),
    lastFailure: t.exposeString('lastFailure', { nullable: true, description: 'How it last failed.' }),
  }),
});

const FollowerStatusRef = builder.objectRef<FollowerReport>('FollowerStatus').implement({
  description: "How far something that copies the store's changes elsewhere has come.",
  fields: (t) => ({
    behind: t.expose('behind', { type: 'Long', description: 'How many changes it has yet to look at.' }),
    lagMs: t.expose('lagMs', { type: 'Long', description: 'How long it has been since nothing was waiting.' }),
    error: t.exposeString('error', { nullable: true, description: 'Why it is held up, while it is.' }),
    lost: t.exposeString('lost', {
      nullable: true,
      description: 'What it has had to give up on since the service started.',
    }),
  }),
});

const Readers = builder.enumType('Readers', {
  description: 'Who can read with no token.',
  values: {
    NOBODY: { description: 'Every request needs the token.' },
    OWN_USER: { description: 'The OS user that the service runs as.' },
    EVERYONE: { description: 'Any user of the machine: `auth` is "none", on a system that cannot tell them apart.' },
  },
});

const DiskUseEnum = enumOf<DiskUse>('DiskUse', 'What stops as the disk runs low, in this order.', {
  forks: 'Forks and trials, and with them imports and indexing for search.',
  snapshots: 'Snapshots of files.',
  recording: 'Recording.',
});

const DiskUsage = builder.objectRef<{ name: string; bytes: number }>('DiskUsage').implement({
  description: "Something that takes room on the store's disk.",
  fields: (t) => ({
    name: t.exposeString('name', { description: 'What it is, in words.' }),
    bytes: t.expose('bytes', { type: 'Long', description: 'How much it takes.' }),
  }),
});

const StoreDisk = builder.objectRef<DiskRoom & { usage: ReturnType<typeof diskUsageOf> }>('StoreDisk').implement({
  description: 'The disk that holds the store.',
  fields: (t) => ({
    freeBytes: t.expose('freeBytes', { type: 'Long', description: 'The room that is left.' }),
    stopped: t.expose('stopped', { type: [DiskUseEnum], description: 'What has stopped, to keep it from filling.' }),
    usage: t.expose('usage', { type: [DiskUsage], description: 'What takes its room, the largest first.' }),
  }),
});

const RecorderStatus = builder.objectRef<ServiceStatus>('RecorderStatus').implement({
  description: 'Whether recording really works.',
  fields: (t) => {
    const figure = (description: string, read: (status: StoreStatus) => number) =>
      t.field({ type: 'Long', description, resolve: async ({ store }) => read(await store()) });
    return {
      recording: t.boolean({
        description:
          'Whether a turn that began now would be recorded: there is a gateway, it grants access, and the store can be written.',
        resolve: async ({ monitor, store }) => isRecording(monitor, await store()),
      }),
      problems: t.stringList({
        description: 'What is wrong, each with its remedy.',
        resolve: ({ problems }) => problems(),
      }),
      disk: t.field({
        type: StoreDisk,
        nullable: true,
        description: "The room on the store's disk. Null for a fleet, and where the system does not tell.",
        resolve: async ({ store }) => {
          const status = await store();
          return status.disk && { ...status.disk, usage: diskUsageOf(status) };
        },
      }),
      pendingOptions: t.stringList({
        description: "The options that are saved in the gateway's config, and wait for OpenClaw to reload the plugin.",
        resolve: (status) => status.pendingOptions(),
      }),
      agents: t.field({
        type: [AgentSetupRef],
        description: "The gateway's agents, each with its runtime and what works there. Empty with no gateway.",
        resolve: (status) => status.agents(),
      }),
      readers: t.field({
        type: Readers,
        description: 'Who can read with no token.',
        resolve: ({ auth }) => readersUnder(auth),
      }),
      process: t.field({
        type: DebuggerProcess,
        nullable: true,
        description: 'The process that records for the gateway. Null with no gateway.',
        resolve: (status) => status.process,
      }),
      mirror: t.field({
        type: FollowerStatusRef,
        nullable: true,
        description: 'The copying of runs to PostgreSQL. Null unless the config has `mirror`.',
        resolve: ({ mirror }) => mirror?.status(),
      }),
      otlp: t.field({
        type: FollowerStatusRef,
        nullable: true,
        description: 'The sending of traces. Null unless the config has `otlp`.',
        resolve: ({ otlp }) => otlp?.status(),
      }),
      servesFleet: t.boolean({
        description: "Whether this service shows a fleet's database, which gateways fill through their `mirror`.",
        resolve: ({ servesFleet }) => servesFleet,
      }),
      confinementObstacle: t.string({
        nullable: true,
        description:
          'Why an isolated fork cannot run commands on this machine, and reuses their results. Null if it can.',
        resolve: (status) => status.confinementObstacle(),
      }),
      version: t.string({ description: "The plugin's version.", resolve: () => VERSION }),
      hostVersion: t.string({
        nullable: true,
        description: "OpenClaw's version. Null with no gateway.",
        resolve: ({ monitor }) => monitor.hostVersion,
      }),
      conversationAccess: t.boolean({
        nullable: true,
        description: 'Whether the gateway lets the plugin see conversations. Null with no gateway.',
        resolve: ({ monitor }) => monitor.conversationAccess,
      }),
      hooks: t.field({
        type: [HookActivityRef],
        description: 'The events seen, for each hook.',
        resolve: ({ monitor }) => monitor.hooks,
      }),
      lastEventAt: t.field({
        type: 'DateTime',
        nullable: true,
        description: 'When the last event came.',
        resolve: ({ monitor }) => Math.max(0, ...monitor.hooks.map((hook) => hook.lastAt)) || null,
      }),
      faultCount: t.field({
        type: 'Long',
        description: 'Events lost to a fault in the plugin.',
        resolve: ({ monitor }) => monitor.faults,
      }),
      backlog: figure('Writes that wait.', (status) => status.backlog),
      backlogBytes: figure('About how much memory they hold.', (status) => status.backlogBytes),
      droppedCheckpoints: figure(
        'Checkpoints lost to a failing or slow disk since the service started.',
        (status) => status.droppedCheckpoints,
      ),
      droppedRuns: figure('Runs of which nothing could be kept.', (status) => status.droppedRuns),
      runCount: figure('Runs in the store.', (status) => status.runs),
      storeBytes: figure("The length of the store's files.", ({ bytes }) =>
        Object.values(bytes).reduce((sum, part) => sum + part),
      ),
      searchIndexBytes: figure('The part of that which is the search index.', ({ bytes }) => bytes.search),
      subscriberCount: t.int({
        description: 'Open subscriptions.',
        resolve: (_, __, { subscribers }) => subscribers.count,
      }),
    };
  },
});

builder.queryFields((t) => ({
  recorderStatus: t.field({
    type: RecorderStatus,
    description: 'Whether recording really works, and if not, what to do.',
    extensions: { cost: 2000 },
    resolve: (_, __, context) => statusOf(context),
  }),
  authorized: t.boolean({
    description: 'Whether this caller may run tools, call models and delete runs.',
    resolve: (_, __, { caller }) => caller.mayCauseEffects,
  }),
}));
