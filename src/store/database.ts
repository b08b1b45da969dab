export { Database } from './disk/database.ts';
