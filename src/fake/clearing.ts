import type { Body } from './body';
import type { PromptBlock } from './prompt';
import { digest, totalTokens } from './tokens';

const PLACEHOLDER_TOKENS = 20;

/**
 * Server-side clearing of old tool results, applied to `blocks` in place. Returns the `applied_edits`.
 * How steady the cleared range stays is undocumented; here all but the newest results go on every request.
 */
export function clearToolUses(body: Body, blocks: PromptBlock[]): object[] {
  const edit = body.context_management?.edits.find((candidate) => candidate.type === 'clear_tool_uses_20250919');
  if (!edit) return [];
  const pairs = blocks.flatMap((call) => {
    const use = call.source;
    if (use?.type !== 'tool_use') return [];
    const results = blocks.filter(({ source }) => source?.type === 'tool_result' && source.tool_use_id === use.id);
    return { name: use.name, call, results };
  });
  const size = edit.trigger?.type === 'tool_uses' ? pairs.length : totalTokens(blocks);
  if (size <= (edit.trigger?.value ?? 100_000)) return [];

  const inputs = edit.clear_tool_inputs;
  const clearsInput = (name: string) => (Array.isArray(inputs) ? inputs.includes(name) : inputs);
  const old = pairs
    .slice(0, Math.max(0, pairs.length - (edit.keep?.value ?? 3)))
    .filter(({ name }) => !edit.exclude_tools?.includes(name));
  const cleared = old.flatMap(({ name, call, results }) => (clearsInput(name) ? [call, ...results] : results));
  const tokens = totalTokens(cleared);
  if (!old.length || tokens < (edit.clear_at_least?.value ?? 0)) return [];

  for (const block of cleared) Object.assign(block, { text: '', tokens: PLACEHOLDER_TOKENS, key: digest(block.key) });
  return [{ type: edit.type, cleared_tool_uses: old.length, cleared_input_tokens: tokens }];
}
