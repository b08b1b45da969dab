import { describe } from 'vitest';
import { npmInstalls } from '../installs/npm.ts';
import { openclawInstalls } from '../installs/openclaw.ts';
import { useSources } from '../installs/sources.ts';

// Run from here so that they get the packed tarball, and the machine to themselves.
describe('installs', { timeout: 10 * 60_000 }, () => {
  const sources = useSources();
  npmInstalls(sources);
  openclawInstalls(sources);
});
