import { Worker } from 'node:worker_threads';
import { EXIT_LIMIT_MS } from '../protocol.ts';

const WATCH = `
  const { gatewayPid, limitMs } = require('node:worker_threads').workerData;
  const isAlive = () => {
    try {
      return process.ppid === gatewayPid && process.kill(gatewayPid, 0);
    } catch {
      return false;
    }
  };
  const timer = setInterval(() => {
    if (isAlive()) return;
    clearInterval(timer);
    setTimeout(() => process.kill(process.pid, 'SIGKILL'), limitMs);
  }, 1000);
`;

/** Ends this process a while after the gateway. It has a thread of its own, so it works when the main one hangs. */
export function outliveBriefly(gatewayPid: number): void {
  new Worker(WATCH, { eval: true, execArgv: [], workerData: { gatewayPid, limitMs: EXIT_LIMIT_MS } }).unref();
}
