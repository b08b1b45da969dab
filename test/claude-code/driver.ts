// Calls the function that its argument names with the JSON on its input, and prints the result.
import { json } from 'node:stream/consumers';
import { callThroughProgram } from '../../plugin/openclaw/model/claude-code/model-call.ts';
import { isSignedIn, listOwnTools } from '../../plugin/openclaw/model/claude-code/program.ts';

const { signal } = new AbortController();
const request = await json(process.stdin);
const FUNCTIONS = {
  call: () =>
    callThroughProgram({ model: 'claude-opus-5', thinking: {}, workspaceDir: process.cwd(), ...request, signal }),
  isSignedIn: () => isSignedIn(process.cwd(), signal),
  listOwnTools: () => listOwnTools(process.cwd(), signal),
};

console.log(JSON.stringify(await FUNCTIONS[process.argv[2]]()));
