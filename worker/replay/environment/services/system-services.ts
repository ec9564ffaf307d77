import { CannotStart, type Container, type Containers } from './containers.ts';

/** The servers that GitHub's image has installed, but not running. */
const INSTALLED: readonly Container[] = [
  { name: 'postgresql', image: 'postgres:16', env: { IS_SYSTEM: 'yes' }, args: [], initPaths: [] },
  {
    name: 'mysql',
    image: 'mysql:8.0',
    env: { IS_SYSTEM: 'yes', MYSQL_ROOT_PASSWORD: 'root' },
    args: [],
    initPaths: [],
  },
];

/** Answers guest/systemctl.sh. */
export async function controlService(containers: Containers, name = '', action = ''): Promise<string> {
  const container = INSTALLED.find((one) => one.name === name.replace(/@.*/, ''));
  const isRunning = containers.running.some(
    (one) => one.container.name === container?.name && one.container.env.IS_SYSTEM,
  );
  if (action === 'stop') {
    // Jobs stop the image's servers to free their ports, whether or not they run.
    if (container && isRunning) await containers.remove(container.name);
    return '';
  }
  if (!container) throw new CannotStart(`Unit ${name}.service not found.`);
  if (action === 'status' && !isRunning) throw new CannotStart('inactive');
  if (!isRunning) await containers.run(container);
  return action === 'status' ? 'active' : '';
}
