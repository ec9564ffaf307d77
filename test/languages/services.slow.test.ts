import { beforeAll, expect, test } from 'vitest';
import { allowPackageInstalls } from '../support/loopback-only.ts';
import { testDriver } from '../support/sandbox.ts';
import { machineOf } from './support.ts';

allowPackageInstalls();

let driver;
beforeAll(async () => {
  driver = await testDriver();
});

const COMPOSE = `services:
  db:
    image: postgres:\${PG:-14}-alpine
    environment: [POSTGRES_USER=app, POSTGRES_PASSWORD=x]
    ports: ['15432:5432']
    volumes: ['./init.sql:/docker-entrypoint-initdb.d/init.sql:ro']
  web:
    build: .`;

test('docker compose starts a database at its version, which later sandboxes have too', async () => {
  const { sh, sandbox, image } = await machineOf(driver);
  await sandbox.writeFile('/workspace/compose.yaml', COMPOSE);
  await sandbox.writeFile('/workspace/init.sql', 'create table t as select 7;');
  await sh('docker compose up -d --wait');
  expect(await sh(`docker compose exec -T db psql -U app -Atc 'show server_version' -c 'table t'`)).toMatch(
    /^14\..*\n7$/,
  );
  expect(image.differences).toEqual([
    expect.stringMatching(/db is PostgreSQL 14.*:15432/),
    expect.stringMatching(/web .*not started/),
  ]);
  await sandbox.saveAs('with-database');

  const later = await machineOf(driver, { layer: 'with-database' });
  await later.image.startServices([]);
  expect(await later.sh(`psql -h localhost -p 15432 -U app -Atc 'table t'`)).toBe('7');
  await later.image.startServices([], { fresh: true });
  expect((await later.run(': >/dev/tcp/127.0.0.1/15432')).exitCode).not.toBe(0);
});

test('docker run starts Redis with its options, and any other use of Docker is named', async () => {
  const { sh, run, image } = await machineOf(driver);
  await sh('docker run --rm -d --name cache -p 7000:6379 redis:6.2 redis-server --maxmemory 9000000');
  expect(await sh('docker exec cache redis-cli info')).toMatch(/redis_version:6\.2.*maxmemory:9000000/s);
  await sh('docker rm -f cache; ! (: >/dev/tcp/127.0.0.1/7000)');
  expect(await run('docker build .')).toMatchObject({
    exitCode: 125,
    output: expect.stringContaining('no container engine'),
  });
  expect(image.differences.at(-1)).toContain('`docker build .` cannot be replayed');
});

test("MySQL and MongoDB start with their images' variables", async () => {
  const { sh, image } = await machineOf(driver);
  const mysql = { MYSQL_ROOT_PASSWORD: 'r', MYSQL_DATABASE: 'shop', MYSQL_USER: 'app', MYSQL_PASSWORD: "it's" };
  const mongo = { MONGO_INITDB_ROOT_USERNAME: 'me', MONGO_INITDB_ROOT_PASSWORD: 'p' };
  await image.startServices([
    { name: 'sql', image: 'mysql:8.0', env: mysql, ports: [] },
    { name: 'documents', image: 'mongo:7', env: mongo, ports: [27018] },
  ]);
  expect(image.differences.join()).not.toContain('not started');
  expect(await sh(`docker exec sql mysql -uapp "-pit's" shop -Ne 'select version()'`)).toMatch(/^8\.0\./);
  const client =
    "import pymongo; print(pymongo.MongoClient('mongodb://me:p@localhost:27018').server_info()['version'])";
  expect(await sh(`pip install -q pymongo; python -c "${client}"`, {})).toMatch(/^7\./);
});

test("systemctl starts the image's own PostgreSQL", async () => {
  const { sh } = await machineOf(driver);
  await sh('sudo systemctl stop mysql; sudo systemctl start postgresql.service; sudo -u postgres createdb shop');
  expect(await sh(`sudo service postgresql status; psql -h /var/run/postgresql -U postgres shop -Atc 'select 1'`)).toBe(
    'active\n1',
  );
});
