// Picks deferred tools by name or by keywords.
import type { ToolSchema } from '../../conversation/entries';

const MOST = 5;

export function searchTools(tools: readonly ToolSchema[], query: string): string[] {
  const wanted = query
    .toLowerCase()
    .replace(/^\s*select:/, '')
    .split(/[\s,+]+/)
    .filter(Boolean);
  const named = tools.filter(({ name }) =>
    wanted.some((word) => word === name.toLowerCase() || name.toLowerCase().endsWith(`__${word}`)),
  );
  if (/^\s*select:/.test(query) || named.length >= wanted.length) return named.map(({ name }) => name);
  const score = ({ name, description }: ToolSchema) =>
    wanted.reduce(
      (sum, word) =>
        sum + 3 * Number(name.toLowerCase().includes(word)) + Number(description.toLowerCase().includes(word)),
      0,
    );
  const scored = tools.map((tool) => ({ name: tool.name, score: score(tool) })).sort((a, b) => b.score - a.score);
  // Each tool that is loaded stays in the prompt, so weak matches are left out.
  const floor = (scored[0]?.score ?? 0) / 2;
  return scored
    .filter(({ score }) => score > floor)
    .slice(0, MOST)
    .map(({ name }) => name);
}
