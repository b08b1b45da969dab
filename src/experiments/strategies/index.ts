import type { Design } from '../../model/experiment.ts';
import { blame } from './blame.ts';
import { check } from './check.ts';
import { comparison } from './comparison.ts';
import { fix } from './fix.ts';
import type { Strategy } from './strategy.ts';

export type Kind = Design['kind'];

export const STRATEGIES: Record<Kind, Strategy> = { comparison, blame, check, fix };
