// Instructions that changed on disk since the model read them.
import { useState } from 'preact/hooks';
import { plural } from '../../src/view/format';
import type { PendingView } from '../../src/view/types';
import { host } from '../host';
import { screen } from '../state/screen';
import { view } from '../state/view';
import { Diff, DiffStat, FileStatus } from '../ui/files';
import { IconButton, Link, Note, Paged, Path, Toggle } from '../ui/parts';
import { Button } from '../ui/toolkit';

function Change({ path, label, change, diff }: PendingView) {
  const [open, setOpen] = useState(false);
  return (
    <li>
      <div class="line">
        <Toggle open={open} onToggle={setOpen} title={path}>
          <Path path={label} />
          <DiffStat diff={diff} />
          <FileStatus status={change} />
        </Toggle>
        <IconButton icon="diff" label={`Compare ${label} in the editor`} onClick={() => host.showPending(path)} />
      </div>
      {open && <Diff diff={diff} />}
    </li>
  );
}

export const PendingChanges = () => (
  <>
    <Paged items={view.pending}>{(change) => <Change key={change.path} {...change} />}</Paged>
    <div class="buttons">
      <Button
        primary
        title="Adds the change to the next message and keeps the cache"
        onClick={() => host.resolvePending('now')}
      >
        Apply now
      </Button>
      {!view.pendingDeferred && (
        <Button title="The model keeps the old text until then" onClick={() => host.resolvePending('later')}>
          At next compact
        </Button>
      )}
      <Button title="Starts a new conversation with the new text" onClick={() => host.clear()}>
        Clear
      </Button>
    </div>
  </>
);

/** The panel shows the same and needs the room, so this steps aside for it. */
export function Pending() {
  if (view.pending.length === 0 || screen.value) return null;
  if (view.pendingDeferred)
    return (
      <Note icon="watch" actions={<Link onClick={() => host.resolvePending('now')}>Apply now</Link>}>
        <span class="muted">{plural(view.pending.length, 'change')} pending until the next compaction.</span>
      </Note>
    );
  return (
    <section class="box box-warning" aria-label="Pending changes">
      <Note icon="warning" tone="warning">
        <span role="status">
          <strong>Pending:</strong> the model still has the old instructions. Applying keeps the cache.
        </span>
      </Note>
      <PendingChanges />
    </section>
  );
}
