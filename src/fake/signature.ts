// A thinking block's signature carries all that is needed to check it, so it outlives the server that made it.
import { digest } from './tokens';

/** Where in a conversation a thinking block stands. */
export interface Binding {
  /** Of the tools, the system prompt and all earlier content but thinking. */
  prefix: string;
  /** Of the thinking block before it, or empty. */
  previous: string;
}

export interface Signed extends Binding {
  model: string;
  tokens: number;
  /** Of the visible text. */
  text: string;
}

export function sign(signed: Signed): string {
  const payload = Buffer.from(JSON.stringify(signed)).toString('base64url');
  return `${payload}.${digest(payload)}`;
}

/** Undefined for a damaged signature. */
export function readSignature(signature: string): Signed | undefined {
  const [payload = '', check] = signature.split('.');
  return check === digest(payload) ? (JSON.parse(Buffer.from(payload, 'base64url').toString()) as Signed) : undefined;
}
