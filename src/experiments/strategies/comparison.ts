import { z } from 'zod';
import { DEFAULT_REPEAT } from '../../client/experiments.ts';
import { UserError } from '../../model/errors.ts';
import type { ComparisonDesign, Variant } from '../../model/experiment.ts';
import type { Job } from '../running/lab.ts';
import { commonFields, id, repeatSchema, settingsSchema } from '../running/request.ts';
import type { Plan, Strategy } from './strategy.ts';

const MAX_VARIANTS = 20;
const MAX_FORK_POINTS = 50;
/** Each is planned as a fork before anything starts. */
const MAX_VARIANTS_AT_FORK_POINTS = 100;

const schema = z.strictObject({
  ...commonFields,
  checkpointIds: z.array(id).min(1, 'name a checkpoint to start from').max(MAX_FORK_POINTS),
  variants: z
    .array(z.strictObject({ label: z.string().min(1).max(200).optional(), settings: settingsSchema }))
    .min(1)
    .max(MAX_VARIANTS)
    .default([{ label: 'as recorded', settings: {} }]),
  repeat: repeatSchema.default(DEFAULT_REPEAT),
});

const jobsOf = ({ design, sourceRunIds: [sourceRunId = ''], expect }: Plan<ComparisonDesign>): Job[] =>
  design.variants.map(({ checkpointId, settings }, variant) => ({
    sourceRunId,
    checkpointId,
    settings,
    expect,
    variant,
    series: `variant ${variant}`,
  }));

/** Runs each variant a given number of times. Its answer is the pass rates, which `results.ts` reads from the trials. */
export const comparison: Strategy<z.output<typeof schema>, ComparisonDesign> = {
  schema,

  async prepare({ expect, repeat, ...request }, lab) {
    const checkpointIds = [...new Set(request.checkpointIds)];
    if (checkpointIds.length * request.variants.length > MAX_VARIANTS_AT_FORK_POINTS) {
      const problem = `variants: the variants times the fork points may come to at most ${MAX_VARIANTS_AT_FORK_POINTS}`;
      throw new UserError('TOO_LARGE', problem, 'variants');
    }
    const source = await lab.sourceOfCheckpoint(checkpointIds[0] ?? '');
    const variants = checkpointIds.flatMap((checkpointId) => {
      const index = source.checkpoints.find((checkpoint) => checkpoint.checkpointId === checkpointId)?.index;
      return request.variants.map(
        ({ label, settings }, at): Variant => ({
          label: (label ?? `variant ${at + 1}`) + (checkpointIds.length > 1 ? `, from ${index}` : ''),
          checkpointId,
          settings,
        }),
      );
    });
    const plan: Plan<ComparisonDesign> = {
      design: { kind: 'comparison', variants, repeat },
      sourceRunIds: [source.run.runId],
      expect,
    };
    for (const [at, job] of jobsOf(plan).entries()) await lab.vet(job, `variants.${at % request.variants.length}.`);
    await lab.vetExpectations(source, expect, variants[0]?.settings.agentId);
    return plan;
  },

  async estimate(plan) {
    const batches = (times: number) => jobsOf(plan).map((job) => ({ job, times }));
    const all = batches(plan.design.repeat);
    return { minimum: { batches: batches(1), name: 'one trial of each variant' }, from: all, upTo: all, notes: [] };
  },

  async begin(plan, lab) {
    const { design } = plan;
    const variants: Variant[] = [];
    for (const [at, job] of jobsOf(plan).entries()) {
      variants.push({ ...(design.variants[at] as Variant), settings: await lab.withTodaysAgent(job) });
    }
    return { ...design, variants };
  },

  open: async (plan) => ({
    /** The variants take turns, so that a budget that ends early leaves each with about as many trials. */
    async nextTrials(trials) {
      const done = Map.groupBy(trials, ({ variant }) => variant);
      const jobs = jobsOf(plan);
      return Array.from({ length: plan.design.repeat }, (_, round) =>
        jobs.filter(({ variant }) => round >= (done.get(variant)?.length ?? 0)),
      ).flat();
    },
  }),

  labelOf: ({ design }, { variant = 0 }) => design.variants[variant]?.label ?? '',
};
