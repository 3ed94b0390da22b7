// A Claude Code transcript: shown read-only, or carried into a conversation of Strata's.
import { contextOf } from '../conversation/context';
import type { Entry } from '../conversation/entries';
import type { PriceOverrides } from '../model/prices';
import { Estimator } from '../prompt/tokens';
import { Transcript } from '../view/transcript';
import type { AuditView } from '../view/types';
import type { Session } from './session';
import { recordChoices } from './submit';

export async function inspectTranscript(
  file: string,
  prices?: PriceOverrides,
): Promise<AuditView & { entries: Entry[] }> {
  const { auditTranscript } = await import('../audit/audit');
  const { report, entries } = await auditTranscript(file, prices);
  const estimator = new Estimator();
  const { items } = Transcript.of(entries, contextOf(entries), { cwd: '/', tokensOf: (text) => estimator.text(text) });
  return { report, entries, items };
}

/** Its requests are left out, since Strata did not pay for them. */
export function importInto(session: Session, entries: readonly Entry[]): void {
  const { log } = session.thread;
  const frame = session.draftFrame();
  recordChoices(session);
  log.append({ type: 'frame', frame });
  const ids = new Map<string, string>();
  for (const { id, parent, at, ...data } of entries) {
    if (data.type === 'request') continue;
    const renamed =
      data.type === 'compaction' ? { ...data, frame, keepFrom: ids.get(data.keepFrom ?? '') ?? null } : data;
    ids.set(id, log.append(renamed).id);
  }
}
