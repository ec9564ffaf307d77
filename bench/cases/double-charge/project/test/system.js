import { fork } from 'node:child_process';
import { once } from 'node:events';

export async function startSystem(context) {
  async function start(file, ...args) {
    const child = fork(new URL(`../src/${file}`, import.meta.url), args);
    context.after(() => child.kill());
    return (await once(child, 'message'))[0];
  }
  const bank = await start('bank.js');
  return { bank, gateway: await start('gateway.js', bank) };
}
