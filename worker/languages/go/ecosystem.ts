import type { Step } from '../../../src/domain/plan.ts';
import { checkCommands, type Ecosystem, programPattern, type Recipe, type Setup } from '../parts/ecosystem.ts';
import type { Project } from '../parts/project.ts';

const DOWNLOAD = 'go mod download';
/** A go.sum that set-up left behind would be kept out of the patch that adds one. */
const DOWNLOAD_UNLOCKED = `${DOWNLOAD} && rm -f go.sum`;

async function detect(project: Project): Promise<Recipe | null> {
  if (!project.has('go.mod') && !project.has('go.work')) return null;
  const module = await project.read(project.has('go.mod') ? 'go.mod' : 'go.work');
  const least = /^go\s+(\d[\d.]*)/m.exec(module)?.[1];
  const downloads = /^(require|use)\b/m.test(module) && !project.has('vendor/modules.txt');
  const download = project.has('go.sum') || project.has('go.work') ? DOWNLOAD : DOWNLOAD_UNLOCKED;
  return {
    toolchains: least ? { go: `>=${least}` } : {},
    install: downloads ? [download] : [],
    build: [],
    test: project.has('go.mod') ? 'go test ./...' : "go test $(go list -m -f '{{.Dir}}/...')",
  };
}

/** go.mod also lists modules that only tools or some tests import. */
async function recover(setup: Setup, step: Step): Promise<boolean> {
  if (
    ![DOWNLOAD, DOWNLOAD_UNLOCKED].includes(step.run.trim()) ||
    (await setup.run('go list -deps ./... >/dev/null', step)).exitCode !== 0
  )
    return false;
  await setup.run('go list -e -deps -test ./... >/dev/null', step);
  setup.differ(`\`${DOWNLOAD}\` failed, so only the modules that could be fetched are there.`);
  return true;
}

async function warm(setup: Setup): Promise<void> {
  const race = (await checkCommands(setup)).some(({ line }) => /\s-race\b/.test(line)) ? ' -race' : '';
  for (const cwd of setup.derivedIn.length > 0 ? setup.derivedIn : ['.']) {
    await setup.run(`go test${race} -exec true ./...`, { cwd });
  }
}

export const ecosystem: Ecosystem = {
  name: 'go',
  manifests: /(^|\/)go\.(mod|sum|work|work\.sum)$/,
  markers: /(^|\/)go\.(mod|work)$/,
  programs: programPattern('go(?= [a-z])', 'gofmt', 'gotestsum'),
  provided: programPattern('-race'),
  seed: 'seed-go.sh',
  detect,
  recover,
  warm,
};
