/** A runtime's transcript is in an internal format, so any field of a row may be missing, or hold anything. */
import { isRecord, type JsonObject } from '../model/json.ts';

export const fieldsOf = (value: unknown): JsonObject => (isRecord(value) ? value : {});
export const recordsIn = (value: unknown): JsonObject[] => (Array.isArray(value) ? value.filter(isRecord) : []);
export const stringOf = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);

export const timeOfRow = ({ timestamp }: JsonObject): number | undefined =>
  Date.parse(stringOf(timestamp) ?? '') || undefined;
