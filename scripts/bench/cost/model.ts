// The scripted model. It follows a conversation's steps, with detours to fetch what the client took out of its prompt.
import type { PromptBlock } from '../../../src/fake/prompt';
import { CHARS_PER_TOKEN, digest } from '../../../src/fake/tokens';
import type { Call, Reply } from '../../../src/fake/types';
import { type Appetite, type Moment, Results } from './wanted';
import type { ScriptedCall, Step } from './workload';
import { INSTRUCTION_MARKS, labelsIn, labelsOf, prose, type Span, type Workspace } from './workspace';

const DETOURS_PER_STEP = 2;
const DETOUR_SECONDS = 6;
const LINES_AROUND_EDIT = 40;

type Action =
  | { kind: 'fetch'; span: Span; tries: number; commandChars?: number }
  | { kind: 'edit'; span: Span; change: object; retried?: boolean }
  | { kind: 'write'; source: Span['source'] };

export class ScriptedModel {
  readonly counts = {
    prompts: 0,
    /** Still in the last request, word for word. */
    promptsKept: 0,
    edits: 0,
    editsWithRules: 0,
    refetches: 0,
    toolErrors: 0,
    undeclaredCalls: 0,
    /** Replies whose thinking did not come back, though the history before them was unchanged. */
    thinkingWithheld: 0,
  };
  /** Whether a turn is under way. */
  busy = false;

  private index = 0;
  private detours = 0;
  private callCount = 0;
  private readonly prompts: string[] = [];
  private readonly results: Results;
  private readonly labelsByBlock = new Map<string, string[]>();
  private readonly repairs: Action[][] = [];
  private pending = new Map<string, Action>();
  /** The prompt of the last reply, thinking apart, if that reply had thinking. */
  private thoughtAfter?: string[];

  constructor(
    private readonly steps: Step[],
    private readonly workspace: Workspace,
    appetite: Appetite,
  ) {
    this.results = new Results(appetite);
  }

  get next(): Step | undefined {
    return this.steps[this.index];
  }

  private get moment(): Moment {
    return { step: this.index, turn: this.prompts.length };
  }

  /** The user's next prompt. */
  beginTurn(): string {
    const prompt = `Request ${++this.counts.prompts}: ${prose(this.next?.user ?? 0, `user${this.index}`)}`;
    this.prompts.push(prompt);
    this.busy = true;
    return prompt;
  }

  /** The reply, and the seconds that it and its tools take. */
  answer(blocks: PromptBlock[]): { reply: Reply; seconds: number } {
    const step = this.next;
    if (!step) throw new Error('The client asked for a step after the last.');
    const { think = 0, text = 0, calls = [] } = step;
    this.checkThinkingCameBack(blocks);
    const detour = this.repair(blocks) ?? (this.detours++ < DETOURS_PER_STEP ? this.refetch(calls, blocks) : []);
    if (detour.length) return { reply: { calls: this.issue(detour, blocks) }, seconds: DETOUR_SECONDS };

    this.checkInstructions(calls, blocks);
    const actions = calls.map((call) => this.actionOf(call));
    const reply = {
      thinkingTokens: Math.ceil(think / CHARS_PER_TOKEN),
      text: text || !calls.length ? prose(text, `text${this.index}`) : '',
      calls: this.issue(actions, blocks),
    };
    if (think) this.thoughtAfter = blocks.flatMap(({ type, key }) => (type === 'thinking' ? [] : key));
    this.index++;
    this.detours = 0;
    this.busy = calls.length > 0;
    return { reply, seconds: this.busy ? (this.steps[this.index]?.wait ?? 0) : 0 };
  }

  private checkThinkingCameBack(blocks: PromptBlock[]): void {
    const earlier = this.thoughtAfter;
    this.thoughtAfter = undefined;
    const plain = blocks.filter(({ type }) => type !== 'thinking');
    if (!earlier?.every((key, i) => plain[i]?.key === key)) return;
    const replyStart = blocks.findIndex((block) => block === plain[earlier.length]);
    if (blocks[replyStart - 1]?.type !== 'thinking') this.counts.thinkingWithheld++;
  }

  private checkInstructions(calls: ScriptedCall[], blocks: PromptBlock[]): void {
    const isPresent = (words: string) => blocks.some(({ role, text }) => role !== 'assistant' && text.includes(words));
    const edits = calls.filter(([kind]) => kind === 'edit').length;
    this.counts.edits += edits;
    if (edits && INSTRUCTION_MARKS.every(isPresent)) this.counts.editsWithRules += edits;
    if (this.index === this.steps.length - 1) this.counts.promptsKept = this.prompts.filter(isPresent).length;
  }

  /** An edit that was refused gets one more try, after a look at its lines. */
  private repair(blocks: PromptBlock[]): Action[] | undefined {
    const failed = blocks.flatMap(({ source }) =>
      source?.type === 'tool_result' && source.is_error ? (this.pending.get(source.tool_use_id) ?? []) : [],
    );
    this.counts.toolErrors += failed.length;
    const edits = failed.filter((action) => action.kind === 'edit').filter((edit) => !edit.retried);
    if (edits.length) {
      this.repairs.push(edits.map(({ span }) => this.lookAround(span)));
      this.repairs.push(edits.map((edit) => ({ ...edit, retried: true })));
    }
    return this.repairs.shift();
  }

  /** The model never edits lines that it cannot see. Beyond that, it wants some of what it lost. */
  private refetch(calls: ScriptedCall[], blocks: PromptBlock[]): Action[] {
    for (const { key, text } of blocks) if (!this.labelsByBlock.has(key)) this.labelsByBlock.set(key, labelsIn(text));
    const visible = new Set(blocks.flatMap(({ key }) => this.labelsByBlock.get(key) ?? []));
    const unseen = calls
      .filter((call) => call[0] === 'edit')
      .map(([, file, from, count]): Span => ({ source: `f${file}`, from, count }))
      .filter((span) => labelsOf(span).some((label) => !visible.has(label)));
    if (unseen.length) return unseen.map((span) => this.lookAround(span));
    const missed = this.results.missed(visible, this.moment);
    this.counts.refetches += missed.length;
    return missed.map((fetch) => ({ kind: 'fetch', ...fetch }));
  }

  private lookAround({ source, from, count }: Span): Action {
    const first = Math.max(1, from - LINES_AROUND_EDIT);
    const last = Math.min(this.workspace.lines(source).length, from + count + LINES_AROUND_EDIT);
    return { kind: 'fetch', span: { source, from: first, count: last - first + 1 }, tries: 0 };
  }

  private actionOf(call: ScriptedCall): Action {
    if (call[0] === 'write') return { kind: 'write', source: `f${call[1]}` };
    if (call[0] === 'run')
      return { kind: 'fetch', span: this.workspace.output(call[1]), tries: 0, commandChars: call[2] };
    const [kind, file, from, count] = call;
    const span: Span = { source: `f${file}`, from, count };
    if (kind === 'read') return { kind: 'fetch', span, tries: 0 };
    return { kind, span, change: this.workspace.rewrite(span, this.index) };
  }

  private issue(actions: Action[], blocks: PromptBlock[]): Call[] {
    this.pending = new Map(actions.map((action) => [`toolu_${digest(++this.callCount)}`, action]));
    return [...this.pending].map(([id, action]) => {
      if (action.kind === 'fetch') this.results.add(action, this.moment);
      const [name, input] = this.callOf(action);
      if (!blocks.some((block) => block.tool === name)) this.counts.undeclaredCalls++;
      return [name, input, id];
    });
  }

  private callOf(action: Action): Call {
    const { workspace } = this;
    if (action.kind === 'write') {
      return ['Write', { file_path: workspace.path(action.source), content: workspace.text(action.source) }];
    }
    const { source, from, count } = action.span;
    if (action.kind === 'edit') return ['Edit', { file_path: workspace.path(source), ...action.change }];
    if (source.startsWith('f')) return ['Read', { file_path: workspace.path(source), offset: from, limit: count }];
    return ['Bash', { command: workspace.command(action.span, action.commandChars ?? 40) }];
  }
}
