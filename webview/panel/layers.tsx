// Each layer, opening down to the file, rule, tool or result and its exact text.
import { useState } from 'preact/hooks';
import type { ContextNode } from '../../src/view/context-types';
import { formatPercent } from '../../src/view/format';
import { host } from '../host';
import { reveal } from '../state/screen';
import { ExactText } from '../ui/files';
import { Icon, IconButton, Paged, PinButton, Toggle, Tokens } from '../ui/parts';

function NodeActions({ path, item }: ContextNode) {
  if (!path && !item) return null;
  return (
    <span class="actions">
      {path && <IconButton icon="go-to-file" label="Open file" onClick={() => host.openFile(path)} />}
      {item && <IconButton icon="comment" label="Show in the chat" onClick={() => reveal(item.id)} />}
      {item && <PinButton {...item} />}
      {item?.foldable && <IconButton icon="fold" label="Fold up to here" onClick={() => host.fold(item.id)} />}
    </span>
  );
}

function Node({ node, total, isLayer = false }: { node: ContextNode; total: number; isLayer?: boolean }) {
  const [open, setOpen] = useState(false);
  const { id, label, detail, tokens, children } = node;
  const inside = () => {
    if (children?.length)
      return <Paged items={children}>{(child) => <Node key={child.id} node={child} total={total} />}</Paged>;
    return tokens > 0 ? <ExactText id={id} title={label} /> : <p class="caption">Nothing yet.</p>;
  };
  return (
    <li>
      <div class="line">
        <Toggle open={open} onToggle={setOpen} title={detail ? `${label}: ${detail}` : label}>
          {isLayer && <span class={`swatch ${id}`} />}
          <span class="clip aside">
            {isLayer && <span class="muted">{id} </span>}
            {label} <span class="muted">{detail}</span>
          </span>
          {node.item?.pinned && <Icon name="pinned" />} <Tokens count={tokens} prefix={isLayer ? '' : '~'} />{' '}
          <span class="figure share muted">{formatPercent(tokens, total)}</span>
        </Toggle>
        <NodeActions {...node} />
      </div>
      {open && <div class="branch">{inside()}</div>}
    </li>
  );
}

export const Layers = ({ layers, total }: { layers: ContextNode[]; total: number }) => (
  <ul class="list">
    {layers.map((layer) => (
      <Node key={layer.id} node={layer} total={total} isLayer />
    ))}
  </ul>
);
