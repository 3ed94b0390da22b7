// What the API refuses in a request's betas, parameters and tools, given its model.
import { allParts, type Body, thinkingOf } from './body';
import { reject } from './errors';
import type { Effort, ModelSpec } from './models';

interface Feature {
  field: string;
  /** Any one of these unlocks the field. */
  betas: string[];
  usedBy: (body: Body) => unknown;
}

const INLINE_TOOLS = 'inline-tools-2026-09-15';
const toolChanges = (body: Body) => allParts(body).filter((part) => 'tool' in part);

const BETA_FEATURES: Feature[] = [
  {
    field: 'messages.output_config',
    betas: ['mid-conversation-output-config-2026-07-01'],
    usedBy: ({ messages }) => messages.some((message) => message.output_config),
  },
  {
    field: 'messages.clear_at',
    betas: ['mid-conversation-system-clear-at-2026-08-21'],
    usedBy: ({ messages }) => messages.some((message) => message.clear_at),
  },
  {
    field: 'messages.content.tool',
    betas: [INLINE_TOOLS, 'mid-conversation-tool-changes-2026-07-01'],
    usedBy: (body) => toolChanges(body).length,
  },
  {
    field: 'messages.content.tool.definition',
    betas: [INLINE_TOOLS],
    usedBy: (body) => toolChanges(body).some(({ tool }) => tool.type === 'tool_definition'),
  },
  {
    field: 'thinking.block_binding',
    betas: ['thinking-binding-controls-2026-08-01'],
    usedBy: (body) => thinkingOf(body)?.block_binding,
  },
  {
    field: 'thinking.display',
    betas: ['thinking-display-updates-2026-08-18'],
    usedBy: (body) => thinkingOf(body)?.display === 'updates',
  },
  {
    field: 'thinking.display',
    betas: ['thinking-display-titles-2026-12-01'],
    usedBy: (body) => thinkingOf(body)?.display === 'titles',
  },
  { field: 'context_management', betas: ['context-management-2025-06-27'], usedBy: (body) => body.context_management },
];

/** The SDK adds the first by itself when it counts tokens. */
export const KNOWN_BETAS = ['token-counting-2024-11-01', ...BETA_FEATURES.flatMap((feature) => feature.betas)];

export function checkBetas(body: Body, sent: string[], accepted: string[]): void {
  const unknown = sent.find((beta) => !accepted.includes(beta));
  if (unknown !== undefined) reject(`Unexpected value(s) \`${unknown}\` for the \`anthropic-beta\` header.`);
  for (const { field, betas, usedBy } of BETA_FEATURES) {
    if (usedBy(body) && !betas.some((beta) => sent.includes(beta))) reject(`${field}: Extra inputs are not permitted`);
  }
}

/** Refuses the named fields wherever the API defines them, as an older endpoint or a gateway would. */
export function checkFields(body: Body, refused: readonly string[]): void {
  const owners = { '': [body], 'thinking.': [body.thinking ?? {}], 'tools.': body.tools, 'messages.': body.messages };
  for (const [path, objects] of Object.entries(owners)) {
    const field = refused.find((name) => objects.some((object) => name in object));
    if (field) reject(`${path}${field}: Extra inputs are not permitted`);
  }
}

export function checkParameters(body: Body, model: ModelSpec): void {
  const { thinking, max_tokens: limit, output_config: output } = body;
  const forced = body.tool_choice?.type === 'any' || body.tool_choice?.type === 'tool';
  if (forced && !model.forcedTool) reject('tool_choice: this model does not support forced tool use');
  if (limit && limit > model.maxOutput) reject(`max_tokens: ${limit} > ${model.maxOutput}, the most for this model`);
  if (limit === 0 && (body.stream || forced || thinking?.type === 'enabled' || output?.format)) {
    reject('max_tokens: 0 cannot be used with stream, a thinking budget, an output format or a forced tool');
  }

  if (thinking && !model.thinking.includes(thinking.type)) {
    reject(`thinking.type: "${thinking.type}" is not supported for this model`);
  }
  if (thinking?.type === 'enabled' && thinking.budget_tokens >= (limit ?? Infinity)) {
    reject('max_tokens must be greater than thinking.budget_tokens');
  }

  const restricted = thinking && !thinkingOf(body) && model.effortMessages;
  const changes = body.messages.flatMap((message) => message.output_config?.effort ?? []);
  const efforts: Effort[] = output?.effort ? [output.effort, ...changes] : changes;
  for (const effort of efforts) {
    if (!model.efforts.includes(effort)) reject(`output_config.effort: "${effort}" is not supported for this model`);
    if (restricted && ['xhigh', 'max'].includes(effort)) reject(`effort "${effort}" requires adaptive thinking`);
  }
  if (restricted && changes.some((effort) => effort !== (output?.effort ?? model.defaultEffort))) {
    reject('effort cannot change within a conversation while thinking is off');
  }
}

export function checkTools({ tools }: Body): void {
  if (new Set(tools.map((tool) => tool.name)).size < tools.length) reject('tools: Tool names must be unique.');
  if (tools.length && tools.every((tool) => tool.defer_loading)) reject('tools: All tools cannot be deferred.');
  if (tools.filter((tool) => tool.strict).length > 20) reject('tools: at most 20 tools may be strict');
  tools.forEach(({ input_schema: schema, ...tool }, i) => {
    if (['oneOf', 'anyOf', 'allOf'].some((keyword) => keyword in schema)) {
      reject(`tools.${i}.input_schema: oneOf, anyOf and allOf are not supported at the top level`);
    }
    if (tool.strict && schema.additionalProperties !== false) {
      reject(`tools.${i}.input_schema: a strict tool needs additionalProperties: false`);
    }
    if (tool.defer_loading && tool.cache_control) reject(`tools.${i}: a deferred tool cannot have cache_control`);
  });
}
