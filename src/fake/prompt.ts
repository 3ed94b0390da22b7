// Flattens a request into the blocks that the model sees, in the order that the cache sees them.
import { type Block, type Body, type Marker, type Message, type Part, partsOf, thinkingOf, type Tool } from './body';
import { reject } from './errors';
import { imageTokens } from './images';
import type { ModelSpec } from './models';
import { type Binding, readSignature, type Signed } from './signature';
import { digest, type Tokenizer } from './tokens';

export interface PromptBlock {
  /** `instructions` is the top-level system prompt; `system` is a message with that role. */
  role: 'tools' | 'instructions' | Message['role'];
  type: Block['type'] | 'tool' | 'effort';
  /** The words of a text block or a result, else the block as JSON. */
  text: string;
  tokens: number;
  /** Equal for two blocks that the API takes as equal. */
  key: string;
  ttl?: '5m' | '1h';
  /** The name of the tool that it defines. */
  tool?: string;
  /** The block as it was sent, for one that is in a message. */
  source?: Block;
}

export interface Transformation {
  type: 'thinking_dropped';
  path: string;
  reason: 'prefix_binding_mismatch' | 'model_binding_mismatch';
}

export interface Prompt {
  blocks: PromptBlock[];
  /** What the reply's thinking is bound to. */
  binding: Binding;
  dropped: Transformation[];
}

const BLOCK_OVERHEAD = 4;
const PDF_PAGE_TOKENS = 2000;

/** Ignores key order and markers, as the API does. */
function canonical(value: unknown): string {
  if (typeof value !== 'object' || !value) return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(canonical).join()}]`;
  const fields = Object.entries(value).filter(([name]) => name !== 'cache_control');
  fields.sort(([a], [b]) => (a < b ? -1 : 1));
  return `{${fields.map(([name, field]) => `${name}:${canonical(field)}`).join()}}`;
}

const ttlOf = (marker?: Marker | null) => (marker ? (marker.ttl ?? '5m') : undefined);

function textOf(part: Part): string {
  if (part.type === 'text') return part.text;
  if (part.type === 'tool_result') return part.content.map(textOf).join('\n');
  if (part.type === 'document') return part.source.media_type === 'text/plain' ? part.source.data : '';
  return part.type === 'image' || part.type === 'tool_reference' ? '' : canonical(part);
}

function mediaTokens(part: Part): number {
  if (part.type === 'image') return imageTokens(part.source);
  if (part.type !== 'document' || part.source.media_type === 'text/plain') return 0;
  const pages = Buffer.from(part.source.data, 'base64')
    .toString('latin1')
    .match(/\/Type\s*\/Page\b/g);
  return (pages?.length ?? 1) * PDF_PAGE_TOKENS;
}

function referencedName(part: Part): string | undefined {
  if (part.type === 'tool_reference') return part.tool_name;
  return part.type === 'tool_addition' && part.tool.type === 'tool_reference' ? part.tool.name : undefined;
}

class Reader implements Prompt {
  readonly blocks: PromptBlock[] = [];
  readonly binding: Binding = { prefix: '', previous: '' };
  readonly dropped: Transformation[] = [];

  constructor(
    private readonly body: Body,
    private readonly model: ModelSpec,
    private readonly tokenizer: Tokenizer,
  ) {}

  addTool(tool: Tool): void {
    const text = canonical(tool);
    const ttl = ttlOf(tool.cache_control);
    this.#add({
      role: 'tools',
      type: 'tool',
      tool: tool.name,
      text,
      tokens: this.#count(text),
      key: digest(text),
      ttl,
    });
  }

  addBlock(role: PromptBlock['role'], source: Block, hidden = false): void {
    const parts = partsOf(source);
    const loaded = parts.map((part) => this.#definitionLoadedBy(part)).join('');
    const text = textOf(source) + loaded;
    const tokens = parts.reduce((total, part) => total + mediaTokens(part), this.#count(text));
    const ttl = parts.map((part) => ('cache_control' in part ? ttlOf(part.cache_control) : undefined)).find(Boolean);
    this.#add(
      { role, type: source.type, text, tokens, key: digest(role, canonical(source), loaded), ttl, source },
      hidden,
    );
  }

  addEffort(config: Message['output_config']): void {
    const text = canonical(config);
    this.#add({ role: 'system', type: 'effort', text, tokens: 0, key: digest(text) });
  }

  addThinking(source: Extract<Block, { type: 'thinking' }>, path: string, hidden: boolean): void {
    const signed = readSignature(source.signature) ?? reject(`${path}: Invalid \`signature\` in \`thinking\` block`);
    if (signed.text !== digest(source.thinking)) reject(`${path}: \`thinking\` blocks cannot be modified`);
    const reason = this.#mismatch(signed);
    if (reason) {
      const drops = thinkingOf(this.body)?.block_binding?.prefix_mismatch_behavior === 'drop_block';
      if (reason === 'prefix_binding_mismatch' && !drops) {
        reject(`${path}: this thinking block is bound to a different conversation`);
      }
      this.dropped.push({ type: 'thinking_dropped', path, reason });
      return;
    }
    const key = (this.binding.previous = digest(source.signature));
    if (hidden) return;
    this.blocks.push({
      role: 'assistant',
      type: 'thinking',
      text: source.thinking,
      tokens: signed.tokens,
      key,
      source,
    });
  }

  #mismatch(signed: Signed): Transformation['reason'] | undefined {
    if (signed.model !== this.body.model) return 'model_binding_mismatch';
    const { prefix, previous } = this.binding;
    // The oldest blocks may be left out, so the first one present need not follow its predecessor.
    const fits = signed.prefix === prefix && (!previous || signed.previous === previous);
    return fits || !this.model.prefixCheck ? undefined : 'prefix_binding_mismatch';
  }

  #add(block: PromptBlock, hidden = false): void {
    this.binding.prefix = digest(this.binding.prefix, block.key);
    if (!hidden) this.blocks.push(block);
  }

  #count(text: string): number {
    return Math.ceil(this.tokenizer(text)) + BLOCK_OVERHEAD;
  }

  /** A deferred tool enters the prompt where it is referred to, which is what freezes it. */
  #definitionLoadedBy(part: Part): string {
    const name = referencedName(part);
    if (name === undefined) return '';
    const tool = this.body.tools.find((candidate) => candidate.name === name);
    if (!tool) reject(`Tool reference '${name}' not found in available tools`, 'tool_reference_unresolved');
    return tool.defer_loading ? JSON.stringify(tool) : '';
  }
}

export function readPrompt(body: Body, model: ModelSpec, tokenizer: Tokenizer): Prompt {
  const reader = new Reader(body, model, tokenizer);
  for (const tool of body.tools) if (!tool.defer_loading) reader.addTool(tool);
  for (const block of body.system) reader.addBlock('instructions', block);

  const lastUser = body.messages.findLastIndex(({ role }) => role === 'user');
  const lastPrompt = body.messages.findLastIndex(
    ({ role, content }) => role === 'user' && content.some((block) => block.type !== 'tool_result'),
  );
  body.messages.forEach(({ role, content, clear_at, output_config }, i) => {
    if (output_config) reader.addEffort(output_config);
    content.forEach((block, j) => {
      if (block.type !== 'thinking') reader.addBlock(role, block, clear_at === 'next_user_message' && i < lastUser);
      else reader.addThinking(block, `messages.${i}.content.${j}`, !model.keepsThinking && i < lastPrompt);
    });
  });

  const { blocks, binding, dropped } = reader;
  placeAutomaticMarker(blocks, ttlOf(body.cache_control));
  checkMarkers(blocks.flatMap((block) => block.ttl ?? []));
  return { blocks, binding, dropped };
}

function placeAutomaticMarker(blocks: PromptBlock[], ttl: PromptBlock['ttl']): void {
  const last = blocks.findLast(({ type }) => type !== 'thinking' && type !== 'effort');
  if (!ttl || !last) return;
  if (last.ttl && last.ttl !== ttl) reject('cache_control: the last block already has a marker with another ttl');
  last.ttl = ttl;
}

function checkMarkers(ttls: string[]): void {
  if (ttls.length > 4) reject(`A maximum of 4 blocks with cache_control may be provided. Found ${ttls.length}.`);
  if (ttls.join().includes('5m,1h')) reject("a ttl='1h' cache_control block must not come after a ttl='5m' one");
}
