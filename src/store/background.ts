export { Background, type Pause } from './disk/background.ts';
