// npm runs this when it packs, when it installs the package from git, and after a plain install in the checkout.
// The last needs no build: it may be on an old Node, or be the launcher's own install.
import { resolve, sep } from 'node:path';
import { fail, root, step } from './support.mjs';

const isPacking = ['pack', 'publish'].includes(process.env.npm_command);
const startedInCheckout = (resolve(process.env.INIT_CWD ?? root) + sep).startsWith(root + sep);

if (isPacking || !startedInCheckout) {
  await step(process.execPath, ['scripts/with-node.mjs', 'node', 'scripts/build.mjs']).catch(fail);
}
