import { canWrite } from '../../../src/github/access.ts';
import type { Delivery } from '../../../src/webhooks/trigger.ts';
import type { WorkerContext } from '../context.ts';
import { takePullChange, takePush, takeWithdrawal } from './cancellations.ts';
import { takeButton, takeCommand, takeLabel, takeReview } from './commands.ts';
import { noteRepository, takeInstall, takeUninstall } from './installations.ts';
import type { Intake } from './intake.ts';
import { takeRedCheck, takeRedRun } from './red-ci.ts';
import { releaseHeld } from './release.ts';
import { takeGreenRun } from './upkeep.ts';

/** Authorises first, so that a stranger's trigger can never stand in for a maintainer's as its duplicate. */
export async function takeDelivery(context: WorkerContext, delivery: Delivery): Promise<void> {
  const { trigger } = delivery;
  const intake: Intake = { ...context, delivery, github: context.app.repository(delivery) };
  if (delivery.repository && !(delivery.repositoryId && (await noteRepository(context, delivery)))) {
    return context.log.info('Ignored an event of a repository that the App has left');
  }
  if ('actor' in trigger && !(await canWrite(intake.github, trigger.actor))) {
    return context.log.info({ actor: trigger.actor }, 'Ignored a person without write access');
  }
  switch (trigger.kind) {
    case 'label':
      return takeLabel(intake, trigger);
    case 'command':
      return takeCommand(intake, trigger);
    case 'review':
      return takeReview(intake, trigger);
    case 'button':
      return takeButton(intake, trigger);
    case 'release':
      return void (await releaseHeld(intake, trigger));
    case 'red-run':
      return takeRedRun(intake, trigger);
    case 'green-run':
      return takeGreenRun(intake, trigger);
    case 'red-check':
      return takeRedCheck(intake, trigger);
    case 'withdrawn':
      return takeWithdrawal(intake, trigger);
    case 'pull-changed':
      return takePullChange(intake, trigger);
    case 'push':
      return takePush(intake, trigger);
    case 'installed':
      return takeInstall(intake, trigger);
    case 'uninstalled':
      return takeUninstall(intake, trigger);
  }
}
