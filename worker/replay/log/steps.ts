import { cleanLine } from './clean-line.ts';
import { type Line, Transcript } from './transcript.ts';

export interface Step {
  command: string | undefined;
  lines: Line[];
  /** Output from around the step, for when the step itself says little. */
  surroundings: Line[];
}

export interface ReadLog {
  /** The steps that failed. Where the log marks none, all of it as one step. */
  steps: Step[];
  verdict: 'failed' | 'cancelled' | 'passed' | 'unstated';
  /** Whether a CI system other than GitHub Actions wrote the log. */
  foreign: boolean;
  checkedOutCommit: string | undefined;
}

/** How firmly a step's ending says that it is the one to blame. */
const BLAME = { none: 0, annotated: 1, cancelled: 2, failed: 3 } as const;
const MOST_STEPS = 6;
const SURROUNDING_LINES = 200;
const SCRIPT_CHARACTERS = 8000;

const ACTIONS_STEP = /^##\[group\]Run (.*)/;
const ACTIONS_AFTERMATH = /^(?:Post job cleanup\.|Cleaning up orphan processes|Current runner version: )/;
const ACTIONS_EXIT =
  /^##\[error\](?:Process completed with exit code|\w+ exited with code|The action .* has timed out)/;
const ACTIONS_CANCELLED = /^##\[error\](?:The operation|A task) was canceled/;
const TRAVIS_EXIT = /^(?:The command "(.*)|[^"]*)" (?:failed and )?exited with (\d+)(?: during .{0,30})?\.$/;
/** Travis, GitLab, CircleCI, Buildkite and Jenkins. */
const OTHER_FAILURE =
  /^(?:No output has been received in|The job exceeded the maximum|The log length has exceeded|ERROR: Job failed|Exited with code (?:exit status )?[1-9]|🚨 Error: The command exited|ERROR: script returned exit code|Finished: FAILURE|Command exited with code [1-9])/;
const OTHER_SUCCESS = /^(?:Done\. Your build exited with 0|Job succeeded$|Finished: SUCCESS)/;
const CHECKOUT = /git(?:\.exe"?)? log -1 --format=|^\$ git checkout -qf ([\da-f]{40})$/;

/** Follows a log's framing, line by line, to find the steps that failed. */
export class StepReader {
  #transcript = new Transcript();
  #count = 0;
  #job: string | undefined;
  #step = newStep(0);
  #blamed: Step[] = [];
  #blame: number = BLAME.none;
  #finished = false;
  #foreign = false;
  #commit: string | undefined;
  #commitFollows = false;

  read(raw: string): void {
    const line = cleanLine(raw, this.#job);
    if (!line) {
      this.#foreign = true;
      return;
    }
    if (line.job !== undefined && line.job !== this.#job) {
      this.#closeStep();
      this.#job = line.job;
    }
    this.#noteCommit(line.text);
    if (this.#takeFraming(line.text)) return;
    this.#transcript.add({ number: this.#count++, text: line.text });
    if (line.text.startsWith('##[error]')) this.#noteActionsError(line.text);
    else this.#noteOtherEnding(line.text);
  }

  end(): ReadLog {
    this.#closeStep();
    const rest = this.#transcript.lines();
    const common = { foreign: this.#foreign, checkedOutCommit: this.#commit };
    const last = this.#blamed.at(-1);
    if (!last) {
      const steps = [{ command: undefined, lines: rest, surroundings: [] }];
      return { ...common, steps, verdict: this.#finished ? 'passed' : 'unstated' };
    }
    if (this.#foreign) last.surroundings.push(...rest.slice(0, SURROUNDING_LINES));
    return { ...common, steps: this.#blamed, verdict: this.#blame === BLAME.cancelled ? 'cancelled' : 'failed' };
  }

  /** Takes the lines that GitHub Actions writes around a step's output, and says whether this was one. */
  #takeFraming(text: string): boolean {
    const title = ACTIONS_STEP.exec(text)?.[1];
    if (title !== undefined) {
      this.#closeStep();
      Object.assign(this.#step, { title, part: 'script' });
      return true;
    }
    if (ACTIONS_AFTERMATH.test(text)) {
      this.#closeStep();
      this.#finished = !text.startsWith('Current');
      return true;
    }
    const step = this.#step;
    if (text === '##[endgroup]' || text.startsWith('##[error]')) step.part = 'output';
    if (step.part === 'output') return text === '##[endgroup]';
    if (/^(?:shell: |with:$|env:$)/.test(text)) step.part = 'settings';
    if (text.startsWith('shell: ')) step.isScript = true;
    if (step.part === 'script' && step.script.length < SCRIPT_CHARACTERS) step.script += `${text}\n`;
    return true;
  }

  #noteActionsError(text: string): void {
    const step = this.#step;
    const exited = ACTIONS_EXIT.test(text);
    // A script can print error annotations and still pass; an action fails by printing one.
    let blame: number = step.isScript && !exited ? BLAME.annotated : BLAME.failed;
    if (ACTIONS_CANCELLED.test(text)) blame = BLAME.cancelled;
    step.blame = Math.max(step.blame, blame);
    step.lastError = this.#count;
    if (exited) this.#closeStep();
  }

  #noteOtherEnding(text: string): void {
    if (OTHER_SUCCESS.test(text)) this.#finished = true;
    if (this.#step.title !== undefined) return;
    const exit = text.includes(' exited with ') ? TRAVIS_EXIT.exec(text) : null;
    if (!exit && !OTHER_FAILURE.test(text)) return;
    this.#foreign = true;
    if (exit?.[2] !== '0') Object.assign(this.#step, { title: exit?.[1], blame: BLAME.failed, lastError: this.#count });
    this.#closeStep();
  }

  #closeStep(): void {
    const step = this.#step;
    this.#step = newStep(this.#count);
    if (step.blame === BLAME.none || step.blame < this.#blame) return;
    if (step.blame > this.#blame) this.#blamed = [];
    this.#blame = step.blame;
    if (this.#blamed.length < MOST_STEPS) this.#blamed.push(cutStep(this.#transcript.lines(), step));
    this.#transcript = new Transcript();
  }

  #noteCommit(text: string): void {
    if (this.#commit !== undefined) return;
    if (this.#commitFollows) this.#commit = /^'?([\da-f]{40})'?$/.exec(text)?.[1];
    const checkout = CHECKOUT.exec(text);
    this.#commit ??= checkout?.[1];
    this.#commitFollows = checkout !== null;
  }
}

interface OpenStep {
  start: number;
  lastError: number;
  blame: number;
  part: 'script' | 'settings' | 'output';
  script: string;
  isScript: boolean;
  title?: string;
}

function newStep(start: number): OpenStep {
  return { start, lastError: start, blame: BLAME.none, part: 'output', script: '', isScript: false };
}

/** An error message may run on for a few lines after its marker. */
const MESSAGE_LINES = 15;

function cutStep(lines: Line[], step: OpenStep): Step {
  const echo = `$ ${step.title?.slice(0, 60)}`;
  const start = lines.find(({ number, text }) => number >= step.start && text.startsWith(echo))?.number ?? step.start;
  return {
    command: step.script.trim() || step.title,
    lines: lines.filter(({ number }) => number >= start && number < step.lastError + MESSAGE_LINES),
    surroundings: lines.filter(({ number }) => number < start).slice(-SURROUNDING_LINES),
  };
}
