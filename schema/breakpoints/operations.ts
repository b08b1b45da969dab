import { readBreakpoints, removeBreakpoint, resume, setBreakpoint, warningAbout } from '../../src/app/breakpoints.ts';
import { DEFAULT_LIFETIME_MS, MAX_LIFETIME_MS } from '../../src/breakpoints/input.ts';
import type { Pause } from '../../src/breakpoints/service.ts';
import { type Breakpoint, MAX_PAUSE_MS } from '../../src/model/breakpoint.ts';
import { builder } from '../builder.ts';
import { connectionOf, pageArgs } from '../connection.ts';
import type { Context } from '../context.ts';
import { MessageEditInput, withoutNulls } from '../operations/fork-input.ts';
import { mutate, payloadOf } from '../operations/mutation.ts';
import { listPage } from '../paging.ts';
import type { Change } from '../subscribers.ts';
import { BreakpointRef, PauseRef, ScopeEnum, TimeoutActionEnum } from './types.ts';

const BreakpointConnection = connectionOf(BreakpointRef, 'breakpoints');
const PauseConnection = connectionOf(PauseRef, 'pauses');

builder.queryFields((t) => ({
  breakpoints: t.field({
    type: BreakpointConnection,
    description: 'The breakpoints that are set, oldest first. Needs the token.',
    args: pageArgs,
    resolve: (_, args, context) => listPage(args, readBreakpoints(context).breakpoints),
  }),
  pause: t.field({
    type: PauseRef,
    nullable: true,
    description: 'One pause, or null once it has ended. Needs the token.',
    args: { id: t.arg.id({ required: true, description: 'Its id.' }) },
    resolve: (_, { id }, context) => readBreakpoints(context).pauses.find((pause) => pause.id === id),
  }),
  pauses: t.field({
    type: PauseConnection,
    description: 'The runs that are waiting now, oldest first. Needs the token.',
    args: pageArgs,
    resolve: (_, args, context) => listPage(args, readBreakpoints(context).pauses),
  }),
}));

const SetBreakpointInput = builder.inputType('SetBreakpointInput', {
  description: 'Where to stop. All conditions must hold.',
  fields: (t) => ({
    tool: t.string({ description: "A tool's name, or a pattern in which `*` stands for any text." }),
    args: t.field({ type: 'JSON', description: 'Only calls whose arguments include these. A string is a pattern.' }),
    modelCalls: t.boolean({ description: 'Stop a fork before each model call too. `tool` can then be left out.' }),
    agentId: t.string({ description: 'Only this agent.' }),
    sessionKey: t.string({ description: 'Only this session, or those that fit a pattern.' }),
    scope: t.field({ type: ScopeEnum, description: 'Left out, `ALL`.' }),
    once: t.boolean({ description: 'End the breakpoint with its first pause.' }),
    pauseMs: t.int({ description: `The longest pause: at most ${MAX_PAUSE_MS}, which is also the default.` }),
    onTimeout: t.field({
      type: TimeoutActionEnum,
      description: 'For a pause that nobody resumes. Left out, `CONTINUE`.',
    }),
    lifetimeMs: t.int({
      description: `When it expires. Left out, ${DEFAULT_LIFETIME_MS}; at most ${MAX_LIFETIME_MS}.`,
    }),
  }),
});

const RemoveBreakpointInput = builder.inputType('RemoveBreakpointInput', {
  description: 'The breakpoint to remove.',
  fields: (t) => ({ id: t.id({ required: true, description: 'Its id.' }) }),
});

const ResumeInput = builder.inputType('ResumeInput', {
  description: 'What to do at a pause. With the id alone, the run goes on.',
  fields: (t) => ({
    pauseId: t.id({ required: true, description: "The pause's id." }),
    args: t.field({
      type: 'JSON',
      description: "The tool's arguments, whole. In a fork the call then goes by the policies, as any other.",
    }),
    block: t.string({ description: 'Do not run the tool, and give the model this reason.' }),
    result: t.field({ type: 'JSON', description: 'In a fork: the result, as a mock would give it.' }),
    isError: t.boolean({ description: 'That result is an error.' }),
    step: t.boolean({ description: 'In a fork: pause again before its next call. Left out, see `Pause.isStep`.' }),
    userMessage: t.string({ description: "Before a fork's model call: add this message." }),
    systemPrompt: t.string({ description: "Before a fork's model call: use this system prompt." }),
    messages: t.field({
      type: [MessageEditInput],
      description: "Before a fork's model call: replace the text of these messages.",
    }),
  }),
});

const SetBreakpointPayload = payloadOf<{ breakpoint: Breakpoint }>('setBreakpoint', (t) => ({
  breakpoint: t.field({
    type: BreakpointRef,
    nullable: true,
    description: 'It is in force.',
    resolve: ({ breakpoint }) => breakpoint,
  }),
  warning: t.string({
    nullable: true,
    description: 'What looks unintended, such as a tool that no recorded run has called.',
    resolve: ({ breakpoint }, _, context) => breakpoint && warningAbout(context, breakpoint),
  }),
}));
const RemoveBreakpointPayload = payloadOf<object>('removeBreakpoint', () => ({}));
const ResumePayload = payloadOf<object>('resume', () => ({}));

builder.mutationFields((t) => ({
  setBreakpoint: t.field({
    type: SetBreakpointPayload,
    description: 'Sets a breakpoint. Needs the token.',
    args: { input: t.arg({ type: SetBreakpointInput, required: true, description: 'The breakpoint.' }) },
    resolve: (_, { input }, context) =>
      mutate(context, async () => ({ breakpoint: await setBreakpoint(context, withoutNulls(input)) })),
  }),
  removeBreakpoint: t.field({
    type: RemoveBreakpointPayload,
    description:
      'Removes a breakpoint, and ends with its `onTimeout` the pauses that no other one holds. Needs the token.',
    args: { input: t.arg({ type: RemoveBreakpointInput, required: true, description: 'The breakpoint.' }) },
    resolve: (_, { input }, context) =>
      mutate(context, async () => {
        removeBreakpoint(context, input.id);
        return {};
      }),
  }),
  resume: t.field({
    type: ResumePayload,
    description: 'Ends a pause. After a refusal it goes on. Needs the token.',
    args: { input: t.arg({ type: ResumeInput, required: true, description: 'What to do.' }) },
    resolve: (_, { input: { pauseId, ...resolution } }, context) =>
      mutate(context, async () => {
        await resume(context, pauseId, withoutNulls(resolution));
        return {};
      }),
  }),
}));

type Debugger = ReturnType<typeof readBreakpoints>;

const BreakpointState = builder.objectRef<Debugger>('BreakpointState').implement({
  description: 'The breakpoints and the pauses, as they are now.',
  fields: (t) => ({
    breakpoints: t.expose('breakpoints', {
      type: [BreakpointRef],
      description: 'Oldest first.',
      extensions: { unpaged: true },
    }),
    pauses: t.expose('pauses', { type: [PauseRef], description: 'Oldest first.', extensions: { unpaged: true } }),
  }),
});

function follow<T>(
  context: Context,
  itemsAfter: (source: Debugger, after: number) => Change<T>[],
): AsyncIterable<Change<T>> {
  const source = readBreakpoints(context);
  const read = async (after: number) => ({ items: itemsAfter(source, after), scannedTo: source.revision });
  return context.subscribers.follow(context, 0, { read, onChange: (listener) => source.onChange(listener) });
}

builder.subscriptionFields((t) => ({
  paused: t.field({
    type: PauseRef,
    description: 'The pauses that are open, and then each new one. Needs the token.',
    subscribe: (_, __, context) =>
      follow(context, ({ pauses }, after) =>
        pauses.filter(({ seq }) => seq > after).map((item) => ({ seq: item.seq, item })),
      ),
    resolve: ({ item }: Change<Pause>) => item,
  }),
  breakpointsChanged: t.field({
    type: BreakpointState,
    description: 'The breakpoints and pauses at once, and again after each change. Needs the token.',
    subscribe: (_, __, context) =>
      follow(context, (item, after) => (item.revision > after ? [{ seq: item.revision, item }] : [])),
    resolve: ({ item }: Change<Debugger>) => item,
  }),
}));
