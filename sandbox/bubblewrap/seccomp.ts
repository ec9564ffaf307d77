import { constants } from 'node:os';
import { SandboxUnavailableError } from '../errors.ts';

/** A system call's number on x86-64, and on ARM64 if it exists there. */
type SystemCall = readonly [x64: number, arm64?: number];
type Instruction = readonly [code: number, operand: number, skipIfTrue?: number, skipIfFalse?: number];

/** Parts of the kernel that builds and tests do not need, and that exploits often do. Docker closes them too. */
const FORBIDDEN: Record<string, SystemCall> = {
  acct: [163, 89],
  add_key: [248, 217],
  bpf: [321, 280],
  delete_module: [176, 106],
  finit_module: [313, 273],
  fsconfig: [431, 431],
  fsmount: [432, 432],
  fsopen: [430, 430],
  fspick: [433, 433],
  init_module: [175, 105],
  io_uring_enter: [426, 426],
  io_uring_register: [427, 427],
  io_uring_setup: [425, 425],
  kexec_file_load: [320, 294],
  kexec_load: [246, 104],
  keyctl: [250, 219],
  mount: [165, 40],
  mount_setattr: [442, 442],
  move_mount: [429, 429],
  open_by_handle_at: [304, 265],
  open_tree: [428, 428],
  perf_event_open: [298, 241],
  pivot_root: [155, 41],
  quotactl: [179, 60],
  request_key: [249, 218],
  setns: [308, 268],
  syslog: [103, 116],
  umount2: [166, 39],
  userfaultfd: [323, 282],
};
const OWNERSHIP: Record<string, SystemCall> = { chown: [92], fchown: [93, 55], fchownat: [260, 54], lchown: [94] };
const CLONE: SystemCall = [56, 220];
const CLONE3: SystemCall = [435, 435];
const SOCKET: SystemCall = [41, 198];
const UNSHARE: SystemCall = [272, 97];

const ARCHITECTURES: Partial<Record<NodeJS.Architecture, { audit: number; column: 0 | 1 }>> = {
  x64: { audit: 0xc000003e, column: 0 },
  arm64: { audit: 0xc00000b7, column: 1 },
};
const [LOAD, IF_EQUAL, IF_ANY_BIT, RETURN] = [0x20, 0x15, 0x45, 0x06];
const [NUMBER, ARCHITECTURE, FIRST_ARGUMENT] = [0, 4, 16];
const ALLOW: Instruction = [RETURN, 0x7fff0000];
const X32_CALL = 0x40000000;
const CLONE_NEWUSER = 0x10000000;
const AF_VSOCK = 40;
const { EAFNOSUPPORT, ENOSYS, EPERM } = constants.errno;

/** The filter of every sandbox, as a classic BPF program. */
export function sandboxFilter(): Buffer {
  return assemble([
    ...Object.values(FORBIDDEN).flatMap((call) => answer(call, EPERM)),
    // A nested user namespace would give the job capabilities. A filter cannot read clone3's flags, and libc falls
    // back on clone.
    ...[CLONE, UNSHARE].flatMap((call) => answerIf(call, [IF_ANY_BIT, CLONE_NEWUSER], EPERM)),
    ...answer(CLONE3, ENOSYS),
    // These sockets lead to the hypervisor, past the network namespace.
    ...answerIf(SOCKET, [IF_EQUAL, AF_VSOCK], EAFNOSUPPORT),
  ]);
}

/** For building the base system with one mapped user: a change of owner succeeds, and does nothing. */
export function singleOwnerFilter(): Buffer {
  return assemble(Object.values(OWNERSHIP).flatMap((call) => answer(call, 0)));
}

function architecture(): { audit: number; column: 0 | 1 } {
  const known = ARCHITECTURES[process.arch];
  if (known) return known;
  throw new SandboxUnavailableError(`The sandbox does not run on ${process.arch}.`, 'Use an x86-64 or ARM64 machine.');
}

function withErrno(errno: number): Instruction {
  return [RETURN, 0x50000 | errno];
}

function when(call: SystemCall, body: readonly Instruction[]): Instruction[] {
  const number = call[architecture().column];
  return number === undefined ? [] : [[IF_EQUAL, number, 0, body.length], ...body];
}

function answer(call: SystemCall, errno: number): Instruction[] {
  return when(call, [withErrno(errno)]);
}

function answerIf(call: SystemCall, [test, operand]: readonly [number, number], errno: number): Instruction[] {
  return when(call, [[LOAD, FIRST_ARGUMENT], [test, operand, 0, 1], withErrno(errno), ALLOW]);
}

function assemble(rules: readonly Instruction[]): Buffer {
  const program: Instruction[] = [
    // The 32-bit interfaces number their calls differently, and would be a way round the rules.
    [LOAD, ARCHITECTURE],
    [IF_EQUAL, architecture().audit, 1, 0],
    withErrno(ENOSYS),
    [LOAD, NUMBER],
    [IF_ANY_BIT, X32_CALL, 0, 1],
    withErrno(ENOSYS),
    ...rules,
    ALLOW,
  ];
  const bytes = Buffer.alloc(8 * program.length);
  for (const [index, [code, operand, skipIfTrue = 0, skipIfFalse = 0]] of program.entries()) {
    bytes.writeUInt16LE(code, 8 * index);
    bytes.writeUInt8(skipIfTrue, 8 * index + 2);
    bytes.writeUInt8(skipIfFalse, 8 * index + 3);
    bytes.writeUInt32LE(operand, 8 * index + 4);
  }
  return bytes;
}
