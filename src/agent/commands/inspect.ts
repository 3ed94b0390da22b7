// A Claude Code transcript: shown read-only, or carried into a conversation of Strata's.
import { carriedOver } from '../../context/compact';
import { contextOf } from '../../conversation/context';
import type { Entry, EntryData } from '../../conversation/entries';
import type { PriceOverrides } from '../../model/prices';
import { Estimator } from '../../prompt/tokens';
import { summaryBlock } from '../../prompt/wording';
import { inSlices, inTurn } from '../../system/slices';
import { Transcript } from '../../view/transcript';
import type { AuditView } from '../../view/types';
import { recordChoices } from '../message/submit';
import type { Session } from '../session/session';
import { budgetOf } from '../shrink/compaction';

type CompactionData = Extract<EntryData, { type: 'compaction' }>;

export async function inspectTranscript(
  file: string,
  prices?: PriceOverrides,
): Promise<AuditView & { entries: Entry[] }> {
  const { auditTranscript } = await import('../../audit/audit');
  const { report, entries } = await auditTranscript(file, prices);
  const estimator = new Estimator();
  const transcript = new Transcript({ cwd: '/', tokensOf: (text) => estimator.text(text) });
  await inSlices(entries, (entry) => transcript.add(entry));
  const context = contextOf(entries);
  await inTurn(() => transcript.mark(context));
  return { report, entries, items: transcript.items };
}

/** Claude Code's summary, with the user's own messages put back beside it. */
function withMessages({ thread }: Session, compaction: CompactionData): CompactionData {
  const { context } = thread;
  const kept = context.messages.findLastIndex(({ id }) => id === compaction.keepFrom);

  const cut = Math.max(kept < 0 ? context.messages.length : kept, context.live);
  const { messages, files, shortened } = carriedOver(context, cut, budgetOf(thread));
  return { ...compaction, shortened, text: summaryBlock(compaction.summary, messages, files) };
}

/** Its requests are left out, since Strata did not pay for them. */
export const importInto = (session: Session, entries: readonly Entry[]): Promise<void> =>
  session.exclusive(async () => {
    const { log } = session.thread;
    const frame = session.draftFrame();
    recordChoices(session);
    log.append({ type: 'frame', frame });
    const ids = new Map<string | null, string>();
    await inSlices(entries, ({ id, parent, at, ...data }) => {
      if (data.type === 'request') return;
      const own =
        data.type === 'compaction'
          ? withMessages(session, { ...data, frame, keepFrom: ids.get(data.keepFrom) ?? null })
          : data;
      ids.set(id, log.append(own).id);
    });
  });
