import { CONVERSATION_ACCESS_REMEDY, type HookActivity, type RecorderMonitor } from '../../src/recording/monitor.ts';
import { VERSION } from '../../src/settings.ts';
import type { StoreStatus } from '../../src/store/backend.ts';
import { builder } from '../builder.ts';
import { once } from '../paging.ts';

interface Status {
  monitor: RecorderMonitor;
  store(): Promise<StoreStatus>;
}

const HookActivityRef = builder.objectRef<HookActivity>('HookActivity').implement({
  description: 'The events that came by one hook since the service started.',
  fields: (t) => ({
    hook: t.exposeString('hook', { description: "The hook's name." }),
    count: t.expose('count', { type: 'Long', description: 'How many came.' }),
    lastAt: t.expose('lastAt', { type: 'DateTime', description: 'When the last one came.' }),
  }),
});

async function problemsOf({ monitor, store }: Status): Promise<string[]> {
  const { writeError, droppedCheckpoints, droppedRuns, warnings } = await store();
  return [
    monitor.conversationAccess === false && CONVERSATION_ACCESS_REMEDY,
    writeError !== undefined && `The store cannot be written: ${writeError}. Recording resumes by itself once it can.`,
    droppedCheckpoints + droppedRuns > 0 &&
      `${droppedCheckpoints} checkpoints and ${droppedRuns} whole runs were dropped since the service started.`,
    monitor.faults > 0 && `${monitor.faults} events could not be recorded. The last: ${monitor.lastFault}`,
    ...warnings,
  ].filter((problem) => problem !== false);
}

const RecorderStatus = builder.objectRef<Status>('RecorderStatus').implement({
  description: 'Whether recording really works.',
  fields: (t) => {
    const figure = (description: string, read: (status: StoreStatus) => number) =>
      t.field({ type: 'Long', description, resolve: async ({ store }) => read(await store()) });
    return {
      recording: t.boolean({
        description:
          'Whether a turn that began now would be recorded: there is a gateway, it grants access, and the store can be written.',
        resolve: async ({ monitor, store }) =>
          monitor.conversationAccess === true && (await store()).writeError === undefined,
      }),
      problems: t.stringList({ description: 'What is wrong, each with its remedy.', resolve: problemsOf }),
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
      storeBytes: figure(
        "The length of the store's files.",
        ({ bytes }) => bytes.content + bytes.runs + bytes.index + bytes.search,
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
    resolve: (_, __, { services }) => ({
      monitor: services.monitor,
      store: once(() => services.store.backend.status()),
    }),
  }),
  authorized: t.boolean({
    description: 'Whether this caller may run tools, call models and delete runs.',
    resolve: (_, __, { caller }) => caller.mayCauseEffects,
  }),
}));
