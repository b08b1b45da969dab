import type { OpenClawPluginApi } from 'openclaw/plugin-sdk/plugin-entry';

const COMMAND = { name: 'ocdt', description: 'Inspect, fork and compare recorded agent runs', hasSubcommands: true };

/** `openclaw ocdt ...` is the `ocdt` command, pointed at the store that this gateway's config names. */
export function registerCommand(api: OpenClawPluginApi): void {
  api.registerCli(
    ({ program, config }) => {
      program
        .command(COMMAND.name)
        .description(COMMAND.description)
        .helpOption(false)
        .allowUnknownOption()
        .argument('[arguments...]')
        .action(async (argv: string[]) => {
          const { runCli } = await import('../../cli/program.ts');
          const { optionsSchema } = await import('../../src/settings.ts');
          const storeDir = config.plugins?.entries?.[api.id]?.config?.storeDir;
          // OpenClaw fills the default in, which a second gateway on the machine does not use.
          const isNamed = typeof storeDir === 'string' && storeDir !== optionsSchema.parse({}).storeDir;
          process.exitCode = await runCli(argv, isNamed ? { storeDir } : {});
        });
    },
    { descriptors: [COMMAND] },
  );
}
