// Mocha's spec reporter, which also leaves its counts where `npm test` adds them up.
import Mocha from 'mocha';
import { writeFileSync } from 'node:fs';
import { messageOf } from '../../src/system/errors';

export default class CountingReporter extends Mocha.reporters.Spec {
  constructor(runner: Mocha.Runner, options: Mocha.MochaOptions) {
    super(runner, options);
    runner.on('retry', (test: Mocha.Test, error: unknown) => {
      console.log(`    Trying again: ${test.title}\n    ${messageOf(error)}`);
    });
  }

  override done(failures: number, exit: (failures: number) => void): void {
    const file = process.env.STRATA_TEST_COUNTS;
    if (file) writeFileSync(file, JSON.stringify(this.stats));
    exit(failures);
  }
}
