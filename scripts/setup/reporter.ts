// Mocha's spec reporter, which also leaves its counts where `npm test` adds them up.
import Mocha from 'mocha';
import { writeFileSync } from 'node:fs';

export default class CountingReporter extends Mocha.reporters.Spec {
  override done(failures: number, exit: (failures: number) => void): void {
    const file = process.env.STRATA_TEST_COUNTS;
    if (file) writeFileSync(file, JSON.stringify(this.stats));
    exit(failures);
  }
}
