export type JsonObject = Record<string, unknown>;

export function isRecord(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

// For values from outside, where any field may be missing or hold anything.

export const recordOf = (value: unknown): JsonObject => (isRecord(value) ? value : {});
export const recordsIn = (value: unknown): JsonObject[] => (Array.isArray(value) ? value.filter(isRecord) : []);
export const stringOf = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);

/** Undefined for a text that is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Undefined unless the text is a JSON object. */
export function parseObject(text: string): JsonObject | undefined {
  const value = parseJson(text);
  return isRecord(value) ? value : undefined;
}

/** A text as it stands between the quotes of a JSON string. */
export const insideJson = (text: string): string => JSON.stringify(text).slice(1, -1);

const MAX_DEPTH = 200;

/** JSON for any value. Never throws: what JSON cannot hold becomes a bracketed marker in its place. */
export function toJson(value: unknown): string {
  try {
    return JSON.stringify(value) ?? 'null';
  } catch {
    try {
      return JSON.stringify(marked(value, [])) ?? 'null';
    } catch {
      return '"[Unserializable]"';
    }
  }
}

const constantTexts = new WeakMap<object, string>();

/** Declares that nothing in this value will change, so that its JSON is made only once. */
export function constant<T extends object>(value: T, json = toJson(value)): T {
  constantTexts.set(value, json);
  return value;
}

export const jsonOfConstant = (value: object): string | undefined => constantTexts.get(value);

function marked(value: unknown, ancestors: object[]): unknown {
  if (typeof value === 'bigint') return `[BigInt ${value}]`;
  if (typeof value === 'function') return undefined;
  if (typeof value !== 'object' || value === null || value instanceof Date) return value;
  if (ancestors.includes(value)) return '[Circular]';
  if (ancestors.length >= MAX_DEPTH) return '[Too deep]';
  const path = [...ancestors, value];
  if (Array.isArray(value)) return value.map((item) => marked(item, path));
  return Object.fromEntries(
    Object.keys(value).map((key) => {
      try {
        return [key, marked((value as JsonObject)[key], path)];
      } catch {
        return [key, '[Unserializable]'];
      }
    }),
  );
}

/** A JSON-safe copy that later changes to the original do not reach. */
export function snapshot<T>(value: T): T {
  return JSON.parse(toJson(value)) as T;
}

/** JSON with sorted keys, so that equal values give equal text. */
export function canonicalJson(value: unknown): string {
  const sortKeys = (_key: string, item: unknown): unknown =>
    isRecord(item) ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1))) : item;
  return JSON.stringify(value, sortKeys) ?? 'null';
}

/** Drops the keys whose value is undefined, so that spreading the result erases nothing. */
export function defined<T extends object>(value: T): T {
  return Object.fromEntries(Object.entries(value).filter(([, item]) => item !== undefined)) as T;
}

/** Looks up a key that came from outside, where `constructor` is as good a name as any. */
export function own<T>(map: Record<string, T> | undefined, key: string): T | undefined {
  return map && Object.hasOwn(map, key) ? map[key] : undefined;
}
