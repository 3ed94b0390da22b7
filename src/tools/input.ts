// A call's input, checked against its tool's schema.
import type * as z from 'zod';
import { isObject, jsonIn } from '../system/values';
import type { Tool } from './tool';

const MAX_ISSUES = 5;

/** Small models quote numbers, flags and lists, and give null for what they leave out. Refusing that costs a step. */
function mended(input: unknown, { issues }: z.ZodError): unknown {
  if (!isObject(input)) return input;
  const faulty = new Set(issues.flatMap(({ path }) => (path.length === 1 ? path : [])));
  return Object.fromEntries(
    Object.entries(input).flatMap(([key, value]) => {
      if (!faulty.has(key)) return [[key, value]];
      return value === null ? [] : [[key, typeof value === 'string' ? (jsonIn(value) ?? value) : value]];
    }),
  );
}

/** Throws what the model has to correct. */
export function validInput({ name, schema }: Tool, input: unknown): unknown {
  const strict = schema.safeParse(input);
  const parsed = strict.success ? strict : schema.safeParse(mended(input, strict.error));
  if (parsed.success) return parsed.data;
  const issues = parsed.error.issues
    .slice(0, MAX_ISSUES)
    .map(({ path, message }) => `${path.join('.') || 'input'}: ${message}`);
  throw new Error(`${name} did not run. Correct its input and call it again.\n${issues.join('\n')}`);
}
