import { getOperationAST, OperationTypeNode } from 'graphql';
import type { Plugin } from 'graphql-yoga';
import { anyDeletedSince, latestChange } from '../../src/app/changes.ts';
import { UserError } from '../../src/model/errors.ts';
import type { Context } from '../context.ts';
import { refusalOf } from './errors.ts';

const MAX_TRIES = 5;

/**
 * A query reads a run in several steps, so one that a deletion overtakes would show the run with parts missing, or
 * fail as a whole. Such a query is run again. That is rare, and cheaper than a hold on all that any query reads.
 */
export function useWholeReads(): Plugin<Context> {
  return {
    onExecute({ args: { document, operationName }, executeFn, setExecuteFn }) {
      if (getOperationAST(document, operationName)?.operation !== OperationTypeNode.QUERY) return;
      setExecuteFn(async (args) => {
        const context = args.contextValue as Context;
        const { loaders, budget, gone } = context;
        for (let tries = 0; tries < MAX_TRIES; tries += 1) {
          const start = await latestChange(context);
          const result = await executeFn(args);
          if (gone.aborted || !(await anyDeletedSince(context, start, loaders.runsRead))) return result;
          loaders.clear();
          budget.reset();
        }
        return refusalOf(new UserError('BUSY', 'The runs that this query reads are being deleted. Try again.'));
      });
    },
  };
}
