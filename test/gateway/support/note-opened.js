// Loaded first into each Node process of a gateway. In the debugger's, it lists in ~/opened what is read of Claude Code's files.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';

const { HOME } = process.env;
const READERS = [
  [fs, ['open', 'openSync', 'readFile', 'readFileSync', 'createReadStream']],
  [fs.promises, ['open', 'readFile']],
];

if (process.argv[1]?.includes('debugger-main')) {
  for (const [module, names] of READERS) {
    for (const name of names) {
      module[name] = new Proxy(module[name], {
        apply(read, self, args) {
          if (String(args[0]).startsWith(join(HOME, '.claude')))
            fs.appendFileSync(join(HOME, 'opened'), `${args[0]}\n`);
          return Reflect.apply(read, self, args);
        },
      });
    }
  }
  syncBuiltinESMExports();
}
