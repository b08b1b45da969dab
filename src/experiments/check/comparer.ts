import { isRerunOf } from '../../fork/subject.ts';
import type { CheckCase, Trait } from '../../model/check.ts';
import type { Trial } from '../../model/experiment.ts';
import type { Recording } from '../recording.ts';
import type { Lab } from '../running/lab.ts';
import type { Account } from '../running/meter.ts';
import type { Source } from '../running/source.ts';
import { ReplyJudge } from './reply-judge.ts';
import { differencesOf, traitsOf } from './traits.ts';

/** Compares the trials of cases with their recordings, for a check and for the proof of a fix. */
export class Comparer {
  readonly #lab: Lab;
  readonly #judge: ReplyJudge;

  constructor(lab: Lab) {
    this.#lab = lab;
    this.#judge = new ReplyJudge(lab);
  }

  traitsOf(item: CheckCase, source: Source): Trait[] {
    return traitsOf(source, this.#comparing(item, source));
  }

  async observe(item: CheckCase, trial: Recording, account: Account): Promise<Pick<Trial, 'differences'>> {
    const source = await this.#lab.source(item.runId);
    const meansTheSame = () => this.#judge.meansTheSame(source, trial.reply, item.agentId, account);
    return { differences: await differencesOf(trial, { source, ...this.#comparing(item, source), meansTheSame }) };
  }

  #comparing({ compares, agentId }: CheckCase, { run }: Source) {
    return { compares, describeCall: this.#lab.parts.host.describeCall, isRerun: isRerunOf(run, { agentId }) };
  }
}
