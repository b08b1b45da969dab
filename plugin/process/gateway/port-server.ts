import { AsyncLocalStorage } from 'node:async_hooks';
import type { HostPorts } from '../../../src/host/contract.ts';
import { UserError } from '../../../src/model/errors.ts';
import { type Outcome, outcomeOf, type RemoteCall, toData, unpackCall, unwrap } from '../remote-calls.ts';

type Methods = Record<string, ((...args: unknown[]) => unknown) | undefined>;
type CallBack = (index: number, args: unknown[]) => Promise<Outcome>;

/** Serves the debugger process's calls to the host's ports, and can take back all that they started. */
export class PortServer {
  readonly #ports: HostPorts;
  /** The host keeps a call's authority in its async context, so calls run in that of the service that made the ports. */
  readonly #inContext = AsyncLocalStorage.snapshot();
  readonly #signals = new Map<RemoteCall, Map<number, AbortController>>();

  constructor(ports: HostPorts) {
    this.#ports = ports;
  }

  async call(portName: string, method: string, call: RemoteCall, callBack: CallBack): Promise<Outcome> {
    const signals = new Map<number, AbortController>();
    this.#signals.set(call, signals);
    const outcome = await outcomeOf(() => {
      const args = unpackCall(call, (kind, index) => {
        if (kind === 'function') return (...given) => quietly(callBack(index, toData(given) as unknown[]).then(unwrap));
        const controller = new AbortController();
        signals.set(index, controller);
        return controller.signal;
      });
      const port = this.#ports[portName as keyof HostPorts] as Methods | undefined;
      if (!port?.[method]) throw new UserError('UNAVAILABLE', `The gateway does not offer ${portName}.${method}.`);
      return this.#inContext(() => port[method]?.(...args));
    });
    this.#signals.delete(call);
    return outcome;
  }

  abort(callId: number, index: number): void {
    for (const [call, signals] of this.#signals) if (call.id === callId) signals.get(index)?.abort();
  }

  /** Aborts the calls under way, and ends what the forks left running. Never rejects. */
  async recall(): Promise<void> {
    for (const signals of this.#signals.values()) for (const controller of signals.values()) controller.abort();
    this.#signals.clear();
    await Promise.allSettled([this.#inContext(async () => this.#ports.tools?.close?.())]);
  }
}

/** A port need not await a callback, and a rejection that nobody handles would end the gateway. */
function quietly<T>(promise: Promise<T>): Promise<T> {
  promise.catch(() => {});
  return promise;
}
