import { describe } from 'vitest';
import { changeFeed } from './change-feed.ts';
import { problems } from './problems.ts';
import { reading } from './reading.ts';
import { searching } from './searching.ts';
import type { OpenBackend } from './support.ts';
import { upkeep } from './upkeep.ts';
import { writing } from './writing.ts';

/** What every back end must do. These tests know only the contracts in `src/store/contracts`. */
export function describeBackend(name: string, open: OpenBackend): void {
  describe(name, () => {
    describe('writing', () => writing(open));
    describe('reading', () => reading(open));
    describe('problems and spend', () => problems(open));
    describe('the change feed', () => changeFeed(open));
    describe('search', () => searching(open));
    describe('upkeep', () => upkeep(open));
  });
}
