// Git keeps only a file's executable bit. The rest of its mode is kept here, as the usual one and the exceptions.
import * as z from 'zod';
import type { Scan } from './scan';

export const Permissions = z.object({ usual: z.number(), unusual: z.record(z.string(), z.number()) });
export type Permissions = z.infer<typeof Permissions>;

const executable = (mode: number): number => mode | ((mode & 0o444) >> 2);

export function modeIn({ usual, unusual }: Permissions, name: string, isExecutable: boolean): number {
  const own = Object.hasOwn(unusual, name) ? unusual[name] : undefined;
  return own ?? (isExecutable ? executable(usual) : usual);
}

export function updatedPermissions(known: Permissions | undefined, { changed, gone }: Scan): Permissions {
  // Any choice is correct. The median is the commonest in practice, which keeps the exceptions few.
  const usual =
    known?.usual ?? new Uint16Array(changed.map(({ mode }) => mode & 0o666)).sort()[changed.length >> 1] ?? 0o644;
  const unusual = new Map(Object.entries(known?.unusual ?? {}));
  for (const name of gone) unusual.delete(name);
  for (const { name, mode, isLink } of changed) {
    if (isLink || mode === (mode & 0o100 ? executable(usual) : usual)) unusual.delete(name);
    else unusual.set(name, mode);
  }
  return { usual, unusual: Object.fromEntries(unusual) };
}
