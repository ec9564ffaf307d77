import type { Service } from '../../../../src/domain/plan.ts';

/** A kind of server that can run on the sandbox's loopback. */
export interface ServiceKind {
  /** Its start script is guest/NAME.sh, which takes the port and exits with 127 when the server is not installed. */
  readonly name: string;
  readonly images: RegExp;
  readonly port: number;
  readonly systemPackage: string;
  /** An extended regular expression for a client library, or the server itself, in a manifest or test script. */
  readonly evidence: string;
  /** A script that succeeds once the server on `$1` answers. */
  readonly ready: string;
}

export const SERVICE_KINDS: readonly ServiceKind[] = [
  {
    name: 'redis',
    images: /(^|\/)(redis|valkey)[\w-]*(:|@|$)/,
    port: 6379,
    systemPackage: 'redis-server',
    evidence: '(^|["\'/ >])(redis|ioredis|bullmq|bull|aioredis|go-redis|redigo|jedis|lettuce-core)(["\'/ <>=~[]|$)',
    ready: ': >"/dev/tcp/127.0.0.1/$1"',
  },
  {
    name: 'postgres',
    images: /(^|\/)(postgres(ql)?|postgis|pgvector)[\w-]*(:|@|$)/,
    port: 5432,
    systemPackage: 'postgresql',
    evidence:
      '(^|["\'/ >])(pg|postgres|postgresql|psycopg2?(-binary)?|asyncpg|pgx|lib/pq|tokio-postgres)(["\'/ <>=~[]|$)',
    ready: 'test -e "/tmp/.postgres-ready-$1"',
  },
];

export function kindOf(service: Pick<Service, 'image'>): ServiceKind | undefined {
  return SERVICE_KINDS.find((kind) => kind.images.test(service.image));
}
