/** The `type` of an export's first line. */
export const EXPORT_TYPE = 'ocdt-export';

/** Rises when a reader of the version before would misread a file. */
export const EXPORT_VERSION = 1;
