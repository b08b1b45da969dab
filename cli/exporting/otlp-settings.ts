/** Where and how the command sends traces: by its flags, and else by OpenTelemetry's standard variables. */
import { readFileSync } from 'node:fs';
import { unescape as unescapeUrl } from 'node:querystring';
import type { ReceiverOptions } from '../../src/client/otlp/receiver.ts';
import { fileError, invalid } from '../errors.ts';

type Environment = Record<string, string | undefined>;

const MAX_TIMEOUT_MS = 2 ** 31 - 1;

function pairOf(text: string, what: string): [string, string] {
  const [, name, value] = /^\s*([^=:\s]+)\s*[=:](.*)$/s.exec(text) ?? [];
  if (name === undefined || value === undefined) throw invalid(`Give ${what} as name=value.`);
  return [name, value.trim()];
}

/** OpenTelemetry joins a list with commas, and percent-encodes its values. */
const pairsIn = (env: Environment, variable: string): [string, string][] =>
  (env[variable] ?? '')
    .split(',')
    .filter((text) => text.trim() !== '')
    .map((text) => pairOf(text, `each entry of ${variable}`))
    .map(([name, value]) => [name, unescapeUrl(value)]);

/** The variable for traces comes before the general one. An empty one counts as not set. */
function settingOf(env: Environment, name: string): { variable: string; value: string } | undefined {
  return [`OTEL_EXPORTER_OTLP_TRACES_${name}`, `OTEL_EXPORTER_OTLP_${name}`]
    .map((variable) => ({ variable, value: env[variable]?.trim() ?? '' }))
    .find(({ value }) => value !== '');
}

function endpointIn(env: Environment): Pick<ReceiverOptions, 'endpoint' | 'isExact'> {
  const endpoint = settingOf(env, 'ENDPOINT');
  if (!endpoint) throw invalid("Give --otlp the receiver's address, or set OTEL_EXPORTER_OTLP_ENDPOINT.");
  const protocol = settingOf(env, 'PROTOCOL');
  if (protocol?.value.toLowerCase() === 'grpc') {
    throw invalid(`${protocol.variable} is grpc, but traces go over HTTP. Give --otlp the receiver's HTTP address.`);
  }
  return { endpoint: endpoint.value, isExact: endpoint.variable.includes('_TRACES_') };
}

function timeoutIn(env: Environment): number | undefined {
  const timeout = settingOf(env, 'TIMEOUT');
  if (!timeout) return undefined;
  if (!/^\d+$/.test(timeout.value)) throw invalid(`${timeout.variable} must be a number of milliseconds.`);
  // Zero stands for no limit.
  return Math.min(Number(timeout.value) || MAX_TIMEOUT_MS, MAX_TIMEOUT_MS);
}

function gzipIn(env: Environment): boolean {
  const { variable, value = 'none' } = settingOf(env, 'COMPRESSION') ?? {};
  if (!/^(gzip|none)$/i.test(value)) throw invalid(`${variable} must be gzip or none.`);
  return value.toLowerCase() === 'gzip';
}

function fileIn(env: Environment, name: string): Buffer | undefined {
  const path = settingOf(env, name)?.value;
  if (path === undefined) return undefined;
  try {
    return readFileSync(path);
  } catch (error) {
    throw fileError('read', path, error);
  }
}

/** `endpoint` is true where the flag was given without an address. */
export function receiverOptions(endpoint: string | true, headerFlags: string[], env: Environment): ReceiverOptions {
  const headers = [
    ...pairsIn(env, 'OTEL_EXPORTER_OTLP_HEADERS'),
    ...pairsIn(env, 'OTEL_EXPORTER_OTLP_TRACES_HEADERS'),
    ...headerFlags.map((text) => pairOf(text, 'an OTLP header')),
  ];
  return {
    ...(endpoint === true ? endpointIn(env) : { endpoint }),
    headers: Object.fromEntries(headers.map(([name, value]) => [name.toLowerCase(), value])),
    timeoutMs: timeoutIn(env),
    gzip: gzipIn(env),
    tls: { ca: fileIn(env, 'CERTIFICATE'), cert: fileIn(env, 'CLIENT_CERTIFICATE'), key: fileIn(env, 'CLIENT_KEY') },
  };
}

export function resourceAttributes(env: Environment): Record<string, string> {
  const serviceName = env.OTEL_SERVICE_NAME?.trim();
  const attributes = Object.fromEntries(pairsIn(env, 'OTEL_RESOURCE_ATTRIBUTES'));
  return serviceName ? { ...attributes, 'service.name': serviceName } : attributes;
}
