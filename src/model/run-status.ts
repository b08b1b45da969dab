// Apart from `run.ts`, because an expectation names a status and a run's record refers to expectations.
export const RUN_STATUSES = ['running', 'completed', 'failed', 'aborted', 'interrupted'] as const;
export type RunStatus = (typeof RUN_STATUSES)[number];
