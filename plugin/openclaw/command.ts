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
          const { resolveSettings } = await import('../../src/settings.ts');
          const storeDir = config.plugins?.entries?.[api.id]?.config?.storeDir;
          // OpenClaw fills the default in, with its ~ expanded, and a second gateway does not use that store.
          const isNamed =
            typeof storeDir === 'string' && resolveSettings({ storeDir }).storeDir !== resolveSettings({}).storeDir;
          process.exitCode = await runCli(argv, isNamed ? { storeDir } : {});
        });
    },
    { descriptors: [COMMAND] },
  );
}
