// Vitest loads a reporter through its own module runner, apart from the preload that has started the report.
export default class Reporter {
  constructor() {
    Object.assign(this, globalThis[Symbol.for('agent-fix.reporter')]);
  }
}
