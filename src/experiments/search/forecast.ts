/** So many trials from this step. */
export interface Trials {
  step: number;
  times: number;
}

/**
 * What a search takes in simulations, if a guess holds and if none does. Guesses and the search for a text rerun nearly
 * all of the run. The trials of the search for a step lie all over it.
 */
export function expectedTrials(stepCount: number): Record<'ifGuessed' | 'ifNot', Trials[]> {
  return {
    ifGuessed: [{ step: 0, times: 17 }],
    ifNot: [
      { step: 0, times: 100 },
      { step: Math.floor((stepCount - 1) / 2), times: 35 },
    ],
  };
}
