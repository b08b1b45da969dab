import { contextAtPause, pausedAt, pausedRun } from '../../src/app/breakpoints.ts';
import type { Pause } from '../../src/breakpoints/service.ts';
import type { Breakpoint, BreakpointScope, PauseRecord, TimeoutAction } from '../../src/model/breakpoint.ts';
import { builder } from '../builder.ts';
import { pageArgs } from '../connection.ts';
import { CheckpointRef, RunRef } from '../refs.ts';
import { MessageConnection, messagePage, systemPromptOf } from '../types/context.ts';
import { enumOf } from '../types/enums.ts';
import { cut, textArgs } from '../types/text.ts';

export const ScopeEnum = enumOf<BreakpointScope>(
  'BreakpointScope',
  'The runs that a breakpoint stops. It never stops a trial.',
  {
    all: 'Live runs and forks.',
    live: 'Live runs.',
    forks: 'Forks.',
  },
);

export const TimeoutActionEnum = enumOf<TimeoutAction>(
  'TimeoutAction',
  'What becomes of a tool call that nobody resumes.',
  {
    continue: 'It runs as the model asked.',
    block: 'It does not run, and the model is told so.',
  },
);

const PauseActionEnum = enumOf<PauseRecord['action']>('PauseAction', 'What was done at a pause.', {
  continued: 'The call went on as it was.',
  changed: "Its arguments, or a model's context, were changed.",
  blocked: 'It did not run.',
  answered: 'It was given a result.',
});

export const BreakpointRef = builder.objectRef<Breakpoint>('Breakpoint').implement({
  description: 'Stops runs before the calls that match it. It ends with the service.',
  fields: (t) => ({
    id: t.exposeID('id', { description: 'Its id.' }),
    tool: t.exposeString('tool', { nullable: true, description: "A tool's name or a pattern." }),
    args: t.expose('args', { type: 'JSON', nullable: true, description: 'The arguments that a call must include.' }),
    modelCalls: t.exposeBoolean('modelCalls', { description: 'Whether it stops a fork before each model call.' }),
    agentId: t.exposeString('agentId', { nullable: true, description: 'The agent that it is limited to.' }),
    sessionKey: t.exposeString('sessionKey', { nullable: true, description: 'The sessions that it is limited to.' }),
    scope: t.expose('scope', { type: ScopeEnum, description: 'The runs that it stops.' }),
    once: t.exposeBoolean('once', { description: 'Whether its first pause ends it.' }),
    pauseMs: t.exposeInt('pauseMs', { description: 'The longest pause.' }),
    onTimeout: t.expose('onTimeout', { type: TimeoutActionEnum, description: 'What is done when nobody resumes.' }),
    expiresAt: t.expose('expiresAt', { type: 'DateTime', description: 'When it ends by itself.' }),
  }),
});

export const PauseRef = builder.objectRef<Pause>('Pause').implement({
  description: 'A run that waits before a call.',
  fields: (t) => ({
    id: t.exposeID('id', { description: 'Pass it to `resume`.' }),
    breakpoint: t.expose('breakpoint', {
      type: BreakpointRef,
      description: 'What stopped the run, or the one from which it is being stepped.',
    }),
    run: t.field({
      type: RunRef,
      nullable: true,
      description: 'The run. Null if it could not be stored.',
      resolve: (pause, _, context) => pausedRun(context, pause),
    }),
    inFork: t.exposeBoolean('inFork', {
      description: 'Whether the run is a fork, where more can be done than in a live one.',
    }),
    isStep: t.boolean({
      description: 'Whether the user stepped to here. Any answer but a plain "continue" then steps on.',
      resolve: ({ isStep }) => isStep === true,
    }),
    toolName: t.exposeString('toolName', { nullable: true, description: 'The tool. Null before a model call.' }),
    args: t.expose('args', { type: 'JSON', nullable: true, description: "The tool's arguments." }),
    argsAreFixed: t.boolean({
      description: 'Whether the runtime forbids other arguments, as Codex does for its own tools.',
      resolve: ({ fixedArgs }) => fixedArgs !== undefined,
    }),
    startedAt: t.expose('startedAt', { type: 'DateTime', description: 'When it began.' }),
    expiresAt: t.expose('expiresAt', {
      type: 'DateTime',
      description: "When it ends by itself, with the breakpoint's `onTimeout`.",
    }),
    checkpoint: t.field({
      type: CheckpointRef,
      nullable: true,
      description:
        "The run's last checkpoint. In a live run, the paused call's own comes half a second after the pause.",
      resolve: (pause, _, context) => pausedAt(context, pause),
    }),
    systemPrompt: t.string({
      nullable: true,
      description: 'The system prompt there.',
      args: textArgs,
      async resolve(pause, args, context) {
        const text = await systemPromptOf({ context: await contextAtPause(context, pause) }, context.loaders);
        return text === null ? null : cut(text, args);
      },
    }),
    messages: t.field({
      type: MessageConnection,
      description: 'The conversation there, oldest first.',
      args: pageArgs,
      extensions: { cost: 10 },
      resolve: async (pause, args, context) => messagePage(await contextAtPause(context, pause), args, context),
    }),
  }),
});

const PauseRecordRef = builder.objectRef<PauseRecord>('PauseRecord').implement({
  description: 'How a call was held at a breakpoint.',
  fields: (t) => ({
    action: t.expose('action', { type: PauseActionEnum, description: 'What was done.' }),
    waitedMs: t.exposeInt('waitedMs', { description: "How long it was held. This is no part of the call's duration." }),
    unattended: t.boolean({
      description: 'Whether nobody resumed it.',
      resolve: ({ unattended }) => unattended === true,
    }),
  }),
});

builder.objectField(CheckpointRef, 'pause', (t) =>
  t.expose('pause', {
    type: PauseRecordRef,
    nullable: true,
    description: 'At `AFTER_TOOL_CALL` and `BEFORE_MODEL_CALL`: what was done at a breakpoint there.',
  }),
);
