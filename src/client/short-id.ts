const RANDOM_ID =
  /^((?:[a-z]+[-_])?[0-9a-f]{8})(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$|^((?:fork|import)-[0-9a-f]{8})[0-9a-f]+$/;

/** A random id down to its first eight digits. Any other is kept whole, since its start may not tell it apart. */
export const shortId = (id: string): string => id.replace(RANDOM_ID, '$1$2');
