export { isRuntimeContext } from '../../src/model/openclaw-prompts.ts';
