import { readFile } from 'node:fs/promises';
import { isIPv4, type Socket } from 'node:net';
import { endianness } from 'node:os';
import DataLoader from 'dataloader';
import PQueue from 'p-queue';

const TABLES = ['/proc/net/tcp', '/proc/net/tcp6'];
const OVERFLOW_UID_FILE = '/proc/sys/kernel/overflowuid';
const DEFAULT_OVERFLOW_UID = '65534';
/** A table is read in pieces, and can skip a row while other sockets come and go. */
const MAX_TRIES = 3;
const IPV4_MAPPED = '00000000000000000000ffff';

/** Only Linux says who owns the other end of a connection. */
export const TELLS_PEER_USER = process.platform === 'linux';

/** An address's bytes in hex. An IPv4 address has two forms, since a socket of either family can be at its end. */
function formsOf(address: string): string[] {
  const plain = address.replace(/^::ffff:(?=.*\.)/, '');
  if (!isIPv4(plain)) return plain === '::1' ? ['1'.padStart(32, '0')] : [];
  const hex = Buffer.from(plain.split('.').map(Number)).toString('hex');
  return [hex, IPV4_MAPPED + hex];
}

/** The kernel prints each 32 bits of an address in the machine's byte order. */
function cellOf(hex: string, port: number): string {
  const bytes = Buffer.from(hex, 'hex');
  if (endianness() === 'LE') bytes.swap32();
  return `${bytes.toString('hex')}:${port.toString(16).padStart(4, '0')}`.toUpperCase();
}

/** How the row of the client's socket can begin. */
function rowStartsOf({ remoteAddress = '', remotePort = 0, localAddress = '', localPort = 0 }: Socket): string[] {
  const clients = formsOf(remoteAddress);
  return formsOf(localAddress).flatMap((server, family) => {
    const client = clients[family];
    return client ? `: ${cellOf(client, remotePort)} ${cellOf(server, localPort)} ` : [];
  });
}

function uidIn(tables: string, rowStart: string): number | undefined {
  const at = tables.indexOf(rowStart);
  if (at < 0) return undefined;
  const [, , , , uid, , inode] = tables.slice(at + rowStart.length, tables.indexOf('\n', at)).split(/ +/);
  // A socket that its process has closed has no inode, and is listed as root's whoever had it.
  return Number(inode) > 0 ? Number(uid) : undefined;
}

const readings = new PQueue({ concurrency: 1 });

/** The connections that come during one reading share the next, so a flood of them cannot take up the thread pool. */
const uids = new DataLoader<Socket, number | undefined>(
  async (sockets) => {
    const texts = await readings.add(() => Promise.all(TABLES.map((path) => readFile(path, 'latin1').catch(() => ''))));
    const tables = texts.join('');
    return sockets.map((socket) =>
      rowStartsOf(socket)
        .map((rowStart) => uidIn(tables, rowStart))
        .find((uid) => uid !== undefined),
    );
  },
  { cache: false, batchScheduleFn: (read) => void readings.onIdle().then(() => setImmediate(read)) },
);

/** Writing nothing still fails on a connection that was reset. */
const isStillOpen = (socket: Socket): Promise<boolean> =>
  new Promise((resolve) => (socket.writable ? socket.write('', (error) => resolve(!error)) : resolve(false)));

let overflowUid: Promise<number> | undefined;

async function lookUp(socket: Socket): Promise<number | undefined> {
  overflowUid ??= readFile(OVERFLOW_UID_FILE, 'latin1')
    .catch(() => DEFAULT_OVERFLOW_UID)
    .then(Number);
  for (let tries = 0; tries < MAX_TRIES && !socket.destroyed; tries += 1) {
    const uid = await uids.load(socket);
    if (uid === undefined) continue;
    // In a user namespace, this one id stands for every user outside it.
    if (uid === (await overflowUid)) return undefined;
    // Once a connection has ended, the row under its addresses can be that of another user's new one.
    return (await isStillOpen(socket)) ? uid : undefined;
  }
  return undefined;
}

const known = new WeakMap<Socket, Promise<number | undefined>>();

/** The id of the OS user at the other end of a loopback connection. Undefined where that cannot be told. Never rejects. */
export function peerUserOf(socket: Socket): Promise<number | undefined> {
  const uid = known.get(socket) ?? (TELLS_PEER_USER ? lookUp(socket) : Promise.resolve(undefined));
  known.set(socket, uid);
  return uid;
}
