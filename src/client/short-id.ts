const RANDOM_END = /([0-9a-f]{8})(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$|^((?:fork|import)-[0-9a-f]{8})[0-9a-f]+$/;

/** An id with its random end cut to eight digits. Any other is kept whole, since its start may not tell it apart. */
export const shortId = (id: string): string => id.replace(RANDOM_END, '$1$2');
