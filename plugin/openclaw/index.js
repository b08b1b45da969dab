// OpenClaw refuses a TypeScript entry that has no JavaScript twin. It takes the one in dist/ where that exists, and
// this one in an install from git, which has no build step.
export { default } from './index.ts';
