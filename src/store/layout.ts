export { OWNER_ONLY_FILE, replaceFile } from '../util/private-files.ts';
