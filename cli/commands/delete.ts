import type { CommandSpec, Context } from '../command.ts';
import { changeEachRun } from '../each-run.ts';
import { DeleteDocument, MirrorDocument, RunGatewayDocument } from '../generated/graphql.ts';
import { WARNING } from '../views/status.ts';

/** Someone who deletes a secret must know where else it still is. `gateways` are those of the deleted runs. */
async function printOtherCopies({ service, err }: Context, gateways: Set<string | null | undefined>): Promise<void> {
  for (const gateway of gateways) {
    if (gateway)
      err.block(
        `Only the fleet's copy is gone. To remove the original, run "ocdt delete" on the gateway "${gateway}".`,
        WARNING,
      );
  }
  const { mirror } = (await service.request(MirrorDocument)).recorderStatus;
  if (mirror?.error) err.block(`The mirror keeps its copy until it can be reached: ${mirror.error}`, WARNING);
  else if (mirror) err.block("The mirror's copy follows in a moment.");
}

export const deleteRuns: CommandSpec<object> = {
  usage: 'delete <runs...>',
  summary: 'Delete runs for good',
  details:
    "Their forks stay whole. A run that is pinned or running is refused. On a gateway, the mirror's copy goes too.",
  examples: ['ocdt delete 3f2a fork-7b1e'],
  async run(context, typed) {
    const { service, flags } = context;
    const gateways = new Set<string | null | undefined>();
    const exitCode = await changeEachRun(context, typed, 'Deleted', async (runId) => {
      const { run } = await service.request(RunGatewayDocument, { id: runId });
      const { deleteRun } = await service.request(DeleteDocument, { runId });
      if (deleteRun.userErrors.length === 0) gateways.add(run?.gateway);
      return deleteRun;
    });
    if (gateways.size > 0 && !flags.json) await printOtherCopies(context, gateways);
    return exitCode;
  },
};
