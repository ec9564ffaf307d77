import { Command } from 'commander';
import { openModels } from '../../cli/settings/models.ts';
import { attribute } from '../../worker/agent/diagnosis/attribute.ts';
import { isRight, readLabelledRun, sampleOf } from './who-and-when.ts';

async function measure(
  folder: string,
  options: { sample: string; seed: string; nth?: string },
  command: Command,
): Promise<void> {
  const model = openModels()?.main ?? command.error('No model is configured. Set OPENAI_API_KEY or OPENAI_BASE_URL.');
  const sample = await sampleOf(folder, Number(options.sample), options.seed);
  const totals = { cases: 0, right: 0, abstained: 0, alwaysStepOne: 0, modelCalls: 0 };
  for (const name of sample.filter((_name, index) => options.nth === undefined || index + 1 === Number(options.nth))) {
    const run = await readLabelledRun(folder, name);
    const cause = await attribute(run.transcript, async (messages, tools) => {
      totals.modelCalls += 1;
      return (await model.complete({ messages, tools })).reply;
    });
    const step = cause ? Number(cause.eventId) : null;
    console.error(`${name}: blamed ${step}, labelled ${run.mistake.step}`);
    totals.cases += 1;
    totals.right += Number(isRight(run, step));
    totals.abstained += Number(step === null);
    totals.alwaysStepOne += Number(isRight(run, 1));
  }
  console.log(JSON.stringify(totals));
}

await new Command('npm run bench:attribution --')
  .description('Scores attribution on Who&When, with step and agent both exact')
  .argument('<folder>', "the data set's Who&When folder")
  .option('--sample <size>', 'how many cases', '20')
  .option('--seed <text>', 'chooses the sample', '1')
  .option('--nth <number>', 'run just this case of the sample, counting from 1')
  .action(measure)
  .parseAsync();
