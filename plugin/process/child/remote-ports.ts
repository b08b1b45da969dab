import type { HostPorts } from '../../../src/host/contract.ts';
import type { ChildFunctions, GatewayFunctions } from '../protocol.ts';
import { outcomeOf, packCall, unwrap } from '../remote-calls.ts';

type Gateway = Pick<GatewayFunctions, 'callPort' | 'abort'>;

/** Stand-ins for the gateway's ports. They pass on any method, so one that a port gains needs no change here. */
export function remotePorts(gateway: Gateway): { ports: Required<HostPorts>; callBack: ChildFunctions['callBack'] } {
  const underWay = new Map<number, unknown[]>();
  let callCount = 0;

  async function callPort(port: string, method: string, args: unknown[]): Promise<unknown> {
    callCount += 1;
    const { call, handles } = packCall(callCount, args);
    const settled = new AbortController();
    for (const [index, handle] of handles.entries()) {
      if (!(handle instanceof AbortSignal)) continue;
      // The gateway would start the work before it heard of the abort.
      handle.throwIfAborted();
      handle.addEventListener('abort', () => gateway.abort(call.id, index), { signal: settled.signal });
    }
    underWay.set(call.id, handles);
    try {
      return unwrap(await gateway.callPort(port, method, call));
    } finally {
      settled.abort();
      underWay.delete(call.id);
    }
  }

  const standIn = <Port extends object>(port: keyof HostPorts): Port =>
    new Proxy({} as Port, {
      // With a `then`, awaiting the port would call the gateway.
      get: (_, method) =>
        typeof method === 'string' && method !== 'then'
          ? (...args: unknown[]) => callPort(port, method, args)
          : undefined,
    });

  return {
    ports: { model: standIn('model'), tools: standIn('tools'), holds: standIn('holds'), history: standIn('history') },
    callBack: (callId, index, args) =>
      outcomeOf(() => {
        const callback = underWay.get(callId)?.[index];
        if (typeof callback !== 'function') throw new Error('The call that this callback belongs to is over.');
        return callback(...args);
      }),
  };
}
