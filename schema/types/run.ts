import { wholeText } from '../../src/app/turns.ts';
import { userWords } from '../../src/model/openclaw-prompts.ts';
import type { DebugRun, ImportInfo } from '../../src/model/run.ts';
import { NO_USAGE } from '../../src/model/usage.ts';
import { spentBy } from '../../src/store/totals.ts';
import { builder } from '../builder.ts';
import { NodeRef, RunRef } from '../refs.ts';
import { RunModeEnum, RunStatusEnum } from './enums.ts';
import { ForkDetails } from './fork-details.ts';
import { cut, textArgs } from './text.ts';
import { UsageRef } from './usage.ts';

/** A run that `runUpdated` announced has the cursor of that event, whatever has happened to it since. */
export const announcedAt = new WeakMap<DebugRun, number>();

const ImportDetails = builder.objectRef<ImportInfo>('ImportDetails').implement({
  description: 'Where an imported run comes from.',
  fields: (t) => ({
    format: t.exposeString('format', { description: 'The kind of file.' }),
    originalRunId: t.exposeString('originalRunId', { nullable: true, description: "The run's id in that file." }),
    forAgentId: t.exposeString('forAgentId', {
      nullable: true,
      description: 'The local agent whose workspace it has, and as which it can be fixed.',
    }),
    importedAt: t.expose('importedAt', { type: 'DateTime', description: 'When it was imported.' }),
  }),
});

RunRef.implement({
  description: 'One turn of an agent: recorded here, forked, or imported.',
  interfaces: [NodeRef],
  fields: (t) => {
    const fact = (
      name:
        | 'error'
        | 'gateway'
        | 'agentId'
        | 'sessionKey'
        | 'sessionId'
        | 'trigger'
        | 'channel'
        | 'senderId'
        | 'permissionMode'
        | 'thinkingLevel'
        | 'runtime'
        | 'model',
      description: string,
    ) => t.exposeString(name, { nullable: true, description });
    const text = (name: 'prompt' | 'reply', description: string) => ({
      [name]: t.string({
        nullable: true,
        description,
        args: textArgs,
        async resolve(run, args, context) {
          const whole = await wholeText(context, run[name]);
          return whole === undefined ? null : cut(whole, args);
        },
      }),
      [`${name}Size`]: t.int({ description: `The length of \`${name}\`.`, resolve: (run) => run[name]?.size ?? 0 }),
    });
    return {
      mode: t.expose('mode', { type: RunModeEnum, description: 'Where it comes from.' }),
      status: t.expose('status', { type: RunStatusEnum, description: 'How it stands.' }),
      error: fact('error', 'Why it did not complete.'),
      startedAt: t.expose('startedAt', { type: 'DateTime', description: 'When it began.' }),
      endedAt: t.expose('endedAt', { type: 'DateTime', nullable: true, description: 'When it ended.' }),
      durationMs: t.field({
        type: 'Long',
        nullable: true,
        description: 'From its start to its end.',
        resolve: (run) => (run.endedAt === undefined ? null : Math.max(0, run.endedAt - run.startedAt)),
      }),
      gateway: fact('gateway', "In a fleet's store: the gateway that it was copied from. Null anywhere else."),
      agentId: fact('agentId', 'The agent.'),
      sessionKey: fact('sessionKey', "The session. A fork has its source's key, but never writes to that session."),
      sessionId: fact('sessionId', "The id of the session's transcript, which changes when the session is reset."),
      trigger: fact('trigger', 'What started it: `user`, `heartbeat`, `cron` and so on.'),
      channel: fact('channel', 'The channel that the message came by.'),
      senderId: fact('senderId', 'Who sent the message.'),
      senderIsOwner: t.exposeBoolean('senderIsOwner', {
        nullable: true,
        description: "Whether the sender had the owner's authority.",
      }),
      permissionMode: fact('permissionMode', "The session's permission mode."),
      thinkingLevel: fact('thinkingLevel', "The session's thinking level."),
      sandboxed: t.exposeBoolean('sandboxed', { nullable: true, description: 'Whether its tools ran in a sandbox.' }),
      runtime: fact('runtime', 'The agent runtime.'),
      model: fact('model', 'The `provider/model` of its last model call.'),
      ...text('prompt', "The user's message, as the model got it."),
      ...text('reply', 'The last text that the model gave.'),
      userWords: t.string({
        nullable: true,
        description: "The user's own words in `prompt`, without what the host puts around them.",
        args: textArgs,
        async resolve(run, args, context) {
          const whole = await wholeText(context, run.prompt);
          return whole === undefined ? null : cut(userWords(whole), args);
        },
      }),
      promptPreview: t.string({
        nullable: true,
        description: 'The start of `userWords`.',
        resolve: ({ prompt }) => prompt?.preview,
      }),
      replyPreview: t.string({
        nullable: true,
        description: 'The start of `reply`. Reads no content.',
        resolve: (run) => run.reply?.preview,
      }),
      checkpointCount: t.int({
        description: 'How many checkpoints it has.',
        resolve: (run) => run.totals?.checkpoints ?? 0,
      }),
      modelCallCount: t.int({
        description: 'How many model calls it made.',
        resolve: (run) => run.totals?.modelCalls ?? 0,
      }),
      toolCallCount: t.int({
        description: 'How many tool calls it made, nested ones included.',
        resolve: (run) => run.totals?.toolCalls ?? 0,
      }),
      failedToolCallCount: t.int({
        description: 'How many of those `failed`.',
        resolve: (run) => run.totals?.failedToolCalls ?? 0,
      }),
      usage: t.field({
        type: UsageRef,
        description: 'The tokens of all its model calls, inherited and replayed ones too.',
        resolve: (run) => run.totals?.usage ?? NO_USAGE,
      }),
      spentUsage: t.field({
        type: UsageRef,
        description: 'The tokens of the model calls that were really made.',
        resolve: spentBy,
      }),
      coarse: t.boolean({
        description:
          'Its runtime reported whole turns only, so its steps were worked out afterwards and have no exact times.',
        resolve: (run) => run.coarse === true,
      }),
      background: t.boolean({
        description:
          'The host derived it from a session, as a sub-agent, a review or a memory flush. It is never the `last` run.',
        resolve: (run) => run.background === true,
      }),
      incomplete: t.boolean({
        description: 'Steps are missing from the record.',
        resolve: (run) => run.incomplete === true,
      }),
      notices: t.stringList({
        description: 'What to know of this record, such as what was truncated or redacted.',
        resolve: (run) => run.notices ?? [],
      }),
      pinned: t.boolean({ description: 'A pinned run is never deleted.', resolve: (run) => run.pinned === true }),
      fork: t.field({
        type: ForkDetails,
        nullable: true,
        description: 'How it was forked, if it was.',
        resolve: (run) => run.fork,
      }),
      import: t.field({
        type: ImportDetails,
        nullable: true,
        description: 'How it was imported, if it was.',
        resolve: (run) => run.import,
      }),
      cursor: t.string({
        description: "The cursor of its last change: pass it as a subscription's `after` to get all that follows.",
        resolve: async (run, _, { loaders }) =>
          String(announcedAt.get(run) ?? (await loaders.revisions.load(run.runId)) ?? 0),
      }),
    };
  },
});
