// A JSON file as people save it: comments and trailing commas are fine, and of a broken one as much is read as can be.
import {
  findNodeAtLocation,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from 'jsonc-parser';
import type * as z from 'zod';
import type { Disk } from './disk';
import { type Finding, offsetSpan, TOP } from './problems';
import type { Span } from './types';

export interface Parsed {
  tree: Node | undefined;
  /** The first syntax error, in words. */
  fault?: { message: string; span: Span };
}

export function parseJson(text: string): Parsed {
  const errors: ParseError[] = [];
  let tree: Node | undefined;
  try {
    tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  } catch {
    return { tree, fault: { message: 'it is nested too deeply', span: TOP } };
  }
  const [first] = errors;
  if (!first) {
    return tree && tree.type !== 'object' ? { tree, fault: { message: 'it is not an object', span: TOP } } : { tree };
  }
  const span = offsetSpan(text, first.offset, first.length);
  const cause = printParseErrorCode(first.error).replace(/(?<=.)[A-Z]/g, ' $&');
  return { tree, fault: { message: `${cause.toLowerCase()} on line ${span.line + 1}`, span } };
}

export class JsonFile {
  readonly tree: Node | undefined;
  readonly fault: Parsed['fault'];

  constructor(
    private readonly disk: Disk,
    readonly path: string,
    readonly text: string,
  ) {
    ({ tree: this.tree, fault: this.fault } = parseJson(text));
  }

  /** Every value at a path of keys. There are several when a key is repeated, as happens after a paste or a merge. */
  nodes(...keys: string[]): Node[] {
    const childrenAt = (nodes: Node[], key: string) =>
      nodes
        .flatMap((node) => (node.type === 'object' ? (node.children ?? []) : []))
        .flatMap(({ children: [name, value] = [] }) => (name?.value === key && value ? [value] : []));
    return keys.reduce(childrenAt, this.tree ? [this.tree] : []);
  }

  /** The last value at a path. One of the wrong type is reported. */
  get<T>(schema: z.ZodType<T>, ...keys: string[]): T | undefined {
    const node = this.nodes(...keys).at(-1);
    return node && this.check(schema, node, keys.join('.'));
  }

  /** The items of every list at a path. A lone value counts as a list of one. */
  list<T>(schema: z.ZodType<T>, ...keys: string[]): T[] {
    return this.nodes(...keys)
      .flatMap((node) => (node.type === 'array' ? (node.children ?? []) : [node]))
      .flatMap((node) => this.check(schema, node, keys.join('.')) ?? []);
  }

  /** The keys of the objects at a path. */
  keys(...keys: string[]): string[] {
    const properties = this.nodes(...keys).flatMap((node) => (node.type === 'object' ? (node.children ?? []) : []));
    return [...new Set(properties.map(({ children }) => String(children?.[0]?.value)))];
  }

  spanOf(node: Node | undefined): Span {
    return node ? offsetSpan(this.text, node.offset, node.length) : TOP;
  }

  /** Reports on the name of the property at a path. */
  note(severity: Finding['severity'], message: string, ...keys: string[]): void {
    const node = this.tree && findNodeAtLocation(this.tree, keys);
    this.report({ span: this.spanOf(node?.parent?.children?.[0]), severity, message });
  }

  report(finding: Finding): void {
    this.disk.report(this.path, finding);
  }

  private check<T>(schema: z.ZodType<T>, node: Node, name: string): T | undefined {
    if (node.type === 'null') return undefined;
    const { data, error } = schema.safeParse(getNodeValue(node));
    const [issue] = error?.issues ?? [];
    if (issue && !this.fault) {
      const message = `"${[name, ...issue.path].join('.')}" is ignored. ${issue.message}.`;
      this.report({ span: this.spanOf(node), severity: 'warning', message });
    }
    return data;
  }
}
