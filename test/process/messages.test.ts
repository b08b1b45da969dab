import * as fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { remotePorts } from '../../plugin/process/child/remote-ports.ts';
import { EventPacker, EventUnpacker } from '../../plugin/process/event-packing.ts';
import { PortServer } from '../../plugin/process/gateway/port-server.ts';
import { ToolWait } from '../../plugin/process/gateway/tool-wait.ts';
import { UserError } from '../../src/model/errors.ts';
import { constant } from '../../src/model/json.ts';

describe('an event', () => {
  test('arrives as JSON would bring it, whatever was sent before', async () => {
    const long = fc.constantFrom('a', 'b', '\u2028').map((letter) => letter.repeat(300));
    const value = fc.oneof(fc.jsonValue(), long, fc.array(fc.oneof(long, fc.nat(3), fc.constant(undefined))));
    const property = fc.property(fc.array(fc.dictionary(fc.string(), value)), (events) => {
      const [packer, unpacker] = [new EventPacker(), new EventUnpacker()];
      for (const event of events) {
        expect(JSON.stringify(unpacker.unpack(packer.pack(event).packed))).toBe(JSON.stringify(event));
      }
    });
    await fc.assert(property, { seed: 11 });
  });

  test('does not carry the tools and the history again, until too much has been remembered', () => {
    const [packer, unpacker] = [new EventPacker(), new EventUnpacker()];
    const pass = (event) => {
      const { packed, length } = packer.pack(event);
      expect(unpacker.unpack(packed)).toEqual(event);
      return length;
    };
    const event = { tools: [{ description: 'x'.repeat(100_000) }], history: ['y'.repeat(100_000)] };
    expect(pass(event)).toBeGreaterThan(200_000);
    expect(pass({ ...event, history: [...event.history, 'Next'] })).toBeLessThan(100);
    pass({ messages: ['z'.repeat(17e6)] });
    expect(pass(event)).toBeGreaterThan(200_000);
  });

  test('shows any change to an element that was sent before, made in place or in a copy', () => {
    const [packer, unpacker] = [new EventPacker(), new EventUnpacker()];
    const block = { text: 'same length', args: { a: [1, [2]], b: null }, at: new Date(0) };
    const changes = [
      () => {},
      () => Object.assign(block, { text: 'SAME LENGTH' }),
      () => Object.assign(block, { args: { b: null, a: [1, [2]] } }),
      () => Object.assign(block.args, { a: [[1], 2] }),
      () => Object.assign(block.args, { c: 0 }),
      () => block.at.setTime(1),
    ];
    for (const change of changes) {
      change();
      for (const messages of [[{ content: [block] }], structuredClone([{ content: [block] }])])
        expect(JSON.stringify(unpacker.unpack(packer.pack({ messages }).packed))).toBe(JSON.stringify({ messages }));
    }
  });

  test('with a very long text is copied whole, and counts at that length', () => {
    const text = '"\n'.repeat(2 ** 20);
    const result = { content: [{ text }], at: new Date(0), run() {} };
    const { packed, length } = new EventPacker().pack({ result });
    result.content.pop();
    const expected = { content: [{ text }], at: '1970-01-01T00:00:00.000Z' };
    expect([new EventUnpacker().unpack(structuredClone(packed)), length]).toEqual([{ result: expected }, text.length]);
  });

  test('that cannot be sent does not disturb the next', () => {
    const [packer, unpacker] = [new EventPacker(), new EventUnpacker()];
    const text = 'x'.repeat(1000);
    expect(() => packer.pack({ texts: [text], count: 1n })).toThrow();
    expect(unpacker.unpack(packer.pack({ texts: [text] }).packed)).toEqual({ texts: [text] });
  });
});

describe('a port across the boundary', () => {
  function connect(tools) {
    const server = new PortServer({ tools });
    const { ports, callBack } = remotePorts({
      abort: (callId, index) => server.abort(callId, index),
      callPort: async (port, method, call) => {
        const back = async (index, args) => structuredClone(await callBack(call.id, index, structuredClone(args)));
        return structuredClone(await server.call(port, method, structuredClone(call), back));
      },
    });
    return { server, tools: ports.tools };
  }
  const untilAborted = ({ signal }) =>
    new Promise((resolve) => signal.addEventListener('abort', () => resolve('aborted')));

  test('takes any method, with callbacks at any depth, and keeps undefined', async () => {
    const { tools } = connect({
      novel: async ({ rules }, name) => [await rules[0].admit(name), undefined, { run() {} }],
    });
    const answer = await tools.novel({ rules: [{ admit: (name) => `no ${name}` }] }, 'exec');
    expect(answer).toEqual(['no exec', undefined, {}]);
  });

  test('takes a constant whole', async () => {
    const { tools } = connect({ echo: async (request) => request });
    expect(await tools.echo({ tools: constant([{ name: 'read' }]) })).toEqual({ tools: [{ name: 'read' }] });
  });

  test('gives a UserError back with its code and field', async () => {
    const { tools } = connect({ check: () => Promise.reject(new UserError('NOT_FORKABLE', 'No sandbox.', 'source')) });
    await expect(tools.check()).rejects.toMatchObject({ name: 'UserError', code: 'NOT_FORKABLE', field: 'source' });
    await expect(tools.missing()).rejects.toMatchObject({ code: 'UNAVAILABLE' });
  });

  test('passes an abort on, and never starts a call that was aborted already', async () => {
    const execute = vi.fn(untilAborted);
    const { tools } = connect({ execute });
    const controller = new AbortController();
    const running = tools.execute({ signal: controller.signal });
    controller.abort();
    expect(await running).toBe('aborted');
    await expect(tools.execute({ signal: controller.signal })).rejects.toThrow();
    expect(execute).toHaveBeenCalledOnce();
  });

  test('is aborted and closed when the gateway takes it back', async () => {
    const close = vi.fn();
    const { tools, server } = connect({ execute: untilAborted, close });
    const running = tools.execute({ signal: new AbortController().signal });
    await server.recall();
    expect([await running, close.mock.calls.length]).toEqual(['aborted', 1]);
  });
});

describe('a tool call of a live run', () => {
  function waiting(limitMs, progress) {
    const toolWait = new ToolWait(limitMs);
    toolWait.changed(true);
    toolWait.modelCalled('run', 5);
    const channel = { unwritten: 0, progress };
    return { toolWait, channel, wait: (runId = 'run') => toolWait.wait(runId, channel) };
  }

  test('waits only while its own workspace may be being scanned', async () => {
    const { toolWait, channel, wait } = waiting(600_000, { handled: 4, scanning: [] });
    expect(wait('other')).toBeUndefined();
    const first = wait();
    expect(first).toBeInstanceOf(Promise);
    channel.progress = { handled: 5, scanning: ['run'] };
    expect(wait()).toBeInstanceOf(Promise);
    channel.progress = { handled: 5, scanning: [] };
    toolWait.changed(true);
    await first;
    expect(wait()).toBeUndefined();
  });

  test('gives up on a long scan, once for all the calls of an output', async () => {
    const { wait } = waiting(1, { handled: 5, scanning: ['run'] });
    await wait();
    expect(wait()).toBeUndefined();
  });
});
