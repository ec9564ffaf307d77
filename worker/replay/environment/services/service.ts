import type { Service } from '../../../../src/domain/plan.ts';
import type { CondaPackage } from '../../../languages/parts/conda.ts';

/** A kind of server that can run on the sandbox's loopback, in place of its image. */
export interface ServiceKind {
  /** Its start script is guest/NAME.sh, which reads the variables that the official image reads. */
  readonly name: string;
  readonly images: RegExp;
  /** Images of another product, for which this one is only a substitute. */
  readonly relatives?: RegExp;
  readonly port: number;
  readonly server: CondaPackage;
  /** Packages that some of its images add. */
  readonly extensions?: readonly string[];
  /** An extended regular expression for a client library in a manifest. */
  readonly clients: string;
  /** Another, for its address in a test. */
  readonly address: string;
}

const library = (names: string): string => `(^|["'/ >])(${names})(["'/ <>=~[]|$)`;

export const SERVICE_KINDS: readonly ServiceKind[] = [
  {
    name: 'redis',
    images: /(^|\/)(redis|valkey)[\w-]*(:|@|$)/,
    relatives: /valkey|redis-stack/,
    port: 6379,
    server: { name: 'redis-server', title: 'Redis' },
    clients: library('redis|ioredis|bullmq|bull|aioredis|go-redis|redigo|jedis|lettuce-core'),
    address: '6379|redis://|REDIS_(URL|HOST)|Redis\\(|createClient\\(',
  },
  {
    name: 'postgres',
    images: /(^|\/)(postgres(ql)?|postgis|pgvector)[\w-]*(:|@|$)/,
    port: 5432,
    server: { name: 'postgresql', title: 'PostgreSQL' },
    extensions: ['postgis', 'pgvector'],
    clients: library('pg|postgres|postgresql|psycopg2?(-binary)?|asyncpg|pgx|lib/pq|tokio-postgres'),
    address: '5432|postgres(ql)?://|POSTGRES_(URL|HOST)',
  },
  {
    name: 'mysql',
    images: /(^|\/)(mysql(-server)?|mariadb|percona(-server)?)(:|@|$)/,
    relatives: /mariadb|percona/,
    port: 3306,
    server: { name: 'mysql-server', title: 'MySQL', specs: (version) => [`mysql-server ==${version}`, 'mysql-client'] },
    clients: library('mysql2?|mysqlclient|[Pp]y[Mm]y[Ss][Qq][Ll]|aiomysql|mysql-connector-[a-z]+'),
    address: '3306|mysql://|MYSQL_(URL|HOST)',
  },
  {
    name: 'mongodb',
    images: /(^|\/)mongo(db(-community-server)?)?(:|@|$)/,
    port: 27017,
    server: { name: 'mongodb', title: 'MongoDB' },
    clients: library('mongodb|mongoose|pymongo|motor|mongo-driver'),
    address: '27017|mongodb://|MONGO(DB)?_(UR[LI]|HOST)',
  },
];

/** The version that an image's tag names: `16` for `postgres:16-alpine` and `pgvector/pgvector:pg16`. */
export function versionOf(image: string): string {
  const tag = /:([\w.-]+)(@.*)?$/.exec(image.replace(/@.*/, ''))?.[1] ?? '';
  return /pg(\d+)/.exec(tag)?.[1] ?? /^v?(\d+(\.\d+)*)/.exec(tag)?.[1] ?? 'latest';
}

export function kindOf(service: Pick<Service, 'image'>): ServiceKind | undefined {
  return SERVICE_KINDS.find((kind) => kind.images.test(service.image));
}
