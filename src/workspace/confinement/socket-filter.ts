// A network namespace does not cover every kind of socket: a virtual machine's vsock, for one, reaches its host.

const ARCHITECTURES: Partial<Record<string, { audit: number; socket: number }>> = {
  x64: { audit: 0xc000_003e, socket: 41 },
  arm64: { audit: 0xc000_00b7, socket: 198 },
};
/** Unix, IPv4, IPv6 and netlink. */
const FAMILIES = [1, 2, 10, 16];
/** It could make a socket without the system call. */
const IO_URING_SETUP = 425;
const X32_CALLS = 0x4000_0000;

const LOAD = 0x20;
const IF_EQUAL = 0x15;
const IF_AT_LEAST = 0x35;
const RETURN = 0x06;
/** Offsets in the kernel's `seccomp_data`. */
const FIELD = { call: 0, architecture: 4, firstArgument: 16 };
const VERDICT = { allow: 0x7fff_0000, notPermitted: 0x0005_0001 };

type Jump = 'allow' | 'deny' | undefined;
type Instruction = [code: number, value: number, ifTrue?: Jump, ifFalse?: Jump];

/** A seccomp program that lets a command make only the sockets that its namespaces contain. */
export function socketFilter(): Buffer {
  const architecture = ARCHITECTURES[process.arch];
  if (!architecture) throw new Error(`commands cannot be confined on a ${process.arch} processor`);
  const program: Instruction[] = [
    [LOAD, FIELD.architecture],
    [IF_EQUAL, architecture.audit, undefined, 'deny'],
    [LOAD, FIELD.call],
    [IF_AT_LEAST, X32_CALLS, 'deny'],
    [IF_EQUAL, IO_URING_SETUP, 'deny'],
    [IF_EQUAL, architecture.socket, undefined, 'allow'],
    [LOAD, FIELD.firstArgument],
    ...FAMILIES.map((family): Instruction => [IF_EQUAL, family, 'allow']),
    [RETURN, VERDICT.notPermitted],
    [RETURN, VERDICT.allow],
  ];
  const places = { deny: program.length - 2, allow: program.length - 1 };
  const bytes = Buffer.alloc(program.length * 8);
  for (const [index, [code, value, ifTrue, ifFalse]] of program.entries()) {
    const distance = (jump: Jump) => (jump ? places[jump] - index - 1 : 0);
    bytes.writeUInt16LE(code, index * 8);
    bytes.writeUInt8(distance(ifTrue), index * 8 + 2);
    bytes.writeUInt8(distance(ifFalse), index * 8 + 3);
    bytes.writeUInt32LE(value, index * 8 + 4);
  }
  return bytes;
}
