import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { connect, createServer, type NetConnectOpts, type Server } from 'node:net';
import { join } from 'node:path';

/** A port on loopback, and the socket file by which it is reached from another network. */
export interface Link {
  port: number;
  path: string;
}

/** The links that a network serves to the others, and those that it reaches in them. */
export interface Links {
  served: Link[];
  reached: Link[];
}

type Command = [program: string, args: string[]];

/** The files are the machine's own. Only the network is new, and bubblewrap brings its loopback up. */
const NAMESPACE = ['--dev-bind', '/', '/', '--unshare-user', '--unshare-net'];
const BRIDGE = join(import.meta.dirname, 'offline-bridge.ts');

async function relay(from: NetConnectOpts, to: NetConnectOpts): Promise<Server> {
  const options = { allowHalfOpen: true, noDelay: true };
  const server = createServer(options, (near) => {
    const far = connect({ ...to, ...options });
    near.on('error', () => far.destroy()).pipe(far);
    far.on('error', () => near.destroy()).pipe(near);
  });
  await once(server.listen(from).unref(), 'listening');
  return server;
}

export function openLinks({ served, reached }: Links): Promise<Server[]> {
  const host = '127.0.0.1';
  for (const { path } of served) rmSync(path, { force: true });
  return Promise.all([
    ...served.map(({ path, port }) => relay({ path }, { host, port })),
    ...reached.map(({ path, port }) => relay({ host, port }, { path })),
  ]);
}

/**
 * Network namespaces with only loopback, for programs that would otherwise call their makers. The named ports are
 * relayed through socket files, so each has the same address on both sides. Needs Linux.
 */
export class OfflineNetwork {
  readonly #inside: Link[];
  readonly #outside: Link[];
  readonly #relays: Server[];

  /** Takes the URLs of the servers that will listen inside, and of those on this side that may be reached from there. */
  static async open(folder: string, urls: { inside: string[]; outside: string[] }): Promise<OfflineNetwork> {
    const linkOf = (url: string): Link => {
      const { port } = new URL(url);
      return { port: Number(port), path: join(folder, `${port}.sock`) };
    };
    const [inside, outside] = [urls.inside.map(linkOf), urls.outside.map(linkOf)];
    return new OfflineNetwork(inside, outside, await openLinks({ served: outside, reached: inside }));
  }

  private constructor(inside: Link[], outside: Link[], relays: Server[]) {
    this.#inside = inside;
    this.#outside = outside;
    this.#relays = relays;
  }

  /** The command that runs Node with these arguments as the one that listens inside. */
  server(nodeArgs: string[]): Command {
    return offline({ served: this.#inside, reached: this.#outside }, [process.execPath, ...nodeArgs]);
  }

  /** The command that runs a program which reaches the servers of both sides, and nothing else. */
  client(program: string, args: string[]): Command {
    return offline({ served: [], reached: [...this.#inside, ...this.#outside] }, [program, ...args]);
  }

  close(): void {
    for (const server of this.#relays) server.close();
  }
}

function offline(links: Links, command: string[]): Command {
  return ['bwrap', [...NAMESPACE, process.execPath, BRIDGE, JSON.stringify(links), ...command]];
}
