import { setImmediate } from 'node:timers/promises';
import type { EndpointFactory } from '../src/http/server.ts';

/** Each of these holds the event loop while it loads, so other work gets a turn between them. */
const LIBRARIES = [() => import('graphql'), () => import('graphql-yoga'), () => import('@pothos/core')];

/** Merely having GraphQL's libraries loaded can slow OpenClaw's turns (docs/performance.md), so they wait for a request. */
export const loadEndpoint: EndpointFactory = async (services, access) => {
  for (const load of LIBRARIES) {
    await load();
    await setImmediate();
  }
  const { createEndpoint } = await import('../schema/transport/endpoint.ts');
  await setImmediate();
  return createEndpoint(services, access);
};
