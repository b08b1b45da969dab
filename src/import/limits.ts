import { MIB } from '../client/amounts.ts';
import { UserError } from '../model/errors.ts';

export const IMPORT_LIMITS = {
  /** Of the file as it is sent, and again once it is unpacked. */
  fileBytes: 512 * MIB,
  lineBytes: 64 * MIB,
  /** A line is parsed in one go, and that takes longer for many small values than for one long text. */
  lineValues: 500_000,
  nesting: 256,
  rows: 1_000_000,
};

export type ImportLimits = typeof IMPORT_LIMITS;

export const tooLarge = (what: string): UserError => new UserError('TOO_LARGE', `${what}. Nothing was imported.`);
