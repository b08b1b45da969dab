import { findExperiment, watchExperiment } from '../../src/app/experiments.ts';
import { UserError } from '../../src/model/errors.ts';
import type { Experiment } from '../../src/model/experiment.ts';
import { builder } from '../builder.ts';
import type { Context } from '../context.ts';
import { ExperimentRef } from './experiment.ts';

/** Nothing is queued for a subscriber: when it asks for the next event, it gets the experiment as it is then. */
function follow(experimentId: string, context: Context): AsyncIterableIterator<Experiment> {
  const { subscribers, gone } = context;
  subscribers.admit();
  let changed = Promise.withResolvers<void>();
  let ended = false;
  changed.resolve();
  const stopListening = watchExperiment(context, experimentId, () => changed.resolve());
  const end = (): IteratorResult<Experiment> => {
    if (!ended) subscribers.count -= 1;
    ended = true;
    stopListening();
    gone.removeEventListener('abort', end);
    changed.resolve();
    return { done: true, value: undefined };
  };
  gone.addEventListener('abort', end);
  if (gone.aborted) end();
  return {
    async next() {
      await changed.promise;
      if (ended) return end();
      changed = Promise.withResolvers();
      const experiment = await findExperiment(context, experimentId);
      if (!experiment) return end();
      if (experiment.status !== 'running') end();
      context.loaders.clear();
      context.budget.reset();
      return { done: false, value: experiment };
    },
    return: async () => end(),
    [Symbol.asyncIterator]() {
      return this;
    },
  };
}

builder.subscriptionField('experimentUpdated', (t) =>
  t.field({
    type: ExperimentRef,
    description:
      'The experiment as it is now, and again after each trial, until it ends or is deleted. Changes that come faster than they are read arrive as one.',
    args: { id: t.arg.id({ required: true, description: 'Its id.' }) },
    async subscribe(_, { id }, context) {
      if (await findExperiment(context, id)) return follow(id, context);
      throw new UserError('NOT_FOUND', `id: there is no experiment "${id}"`, 'id');
    },
    resolve: (experiment) => experiment as Experiment,
  }),
);
