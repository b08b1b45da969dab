// The one place where the command is more than a client. The service is loaded only when `ocdt serve` starts one.
import type { Plugin } from '../../plugin/create-plugin.ts';
import type { Environment, Options } from '../../plugin/options.ts';

export type ServiceOptions = Options;
export type StartedService = Pick<Plugin, '_ready' | '_server' | 'close'>;

export async function startService(
  options: ServiceOptions,
  environment: Pick<Environment, 'logger' | 'databaseUrl'>,
): Promise<StartedService> {
  const { createPlugin } = await import('../../plugin/create-plugin.ts');
  return createPlugin(options, environment);
}
