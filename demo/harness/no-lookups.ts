// Loaded first into a scratch gateway. OpenClaw fetches its plugin feed soon after it starts, and has no setting against
// that, so every host name but localhost is made unknown.
import dns from 'node:dns';
import { syncBuiltinESMExports } from 'node:module';
import { isIP } from 'node:net';

const isLocal = (host: string): boolean => !host || host === 'localhost' || isIP(host) !== 0;
const unknown = (host: string): Error => Object.assign(new Error(`ENOTFOUND ${host}`), { code: 'ENOTFOUND' });

dns.lookup = new Proxy(dns.lookup, {
  apply: (lookup, self, args) =>
    isLocal(args[0]) ? Reflect.apply(lookup, self, args) : process.nextTick(args.at(-1), unknown(args[0])),
});
dns.promises.lookup = new Proxy(dns.promises.lookup, {
  apply: (lookup, self, args) =>
    isLocal(args[0]) ? Reflect.apply(lookup, self, args) : Promise.reject(unknown(args[0])),
});
syncBuiltinESMExports();
