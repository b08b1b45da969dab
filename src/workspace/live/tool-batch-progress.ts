import { requestedCalls } from '../../model/message.ts';
import type { Write } from '../../recording/write.ts';

/** Follows a run's writes, to tell when the calls of one model output have all ended. */
export class ToolBatchProgress {
  #openCalls = 0;
  #unanswered = 0;

  get isOver(): boolean {
    return this.#openCalls <= 0 && this.#unanswered <= 0;
  }

  follow({ checkpoint, contents }: Write): void {
    if (checkpoint?.boundary === 'before_tool_call') {
      this.#openCalls += 1;
    } else if (checkpoint?.boundary === 'after_tool_call') {
      this.#openCalls -= 1;
      if (checkpoint.parentToolCallId === undefined) this.#unanswered -= 1;
    } else if (checkpoint) {
      const output = contents?.find(({ hash }) => hash === checkpoint.refs?.output)?.json;
      this.#openCalls = 0;
      this.#unanswered = output === undefined ? 0 : requestedCalls(JSON.parse(output)).length;
    }
  }
}
