// THIRD_PARTY_NOTICES.md, from the packages that put bytes into a bundle.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { bundleAll } from './bundles';
import { ROOT } from './main';

const Author = z.union([z.string(), z.object({ name: z.string() }).transform(({ name }) => name)]);
const Manifest = z.object({
  name: z.string(),
  version: z.string(),
  license: z.string(),
  author: Author.optional().catch(undefined),
});

async function bundledPackages(): Promise<Set<string>> {
  const outputs = (await bundleAll({ write: false })).flatMap(({ metafile }) => Object.values(metafile.outputs));
  const files = outputs.flatMap(({ inputs }) => Object.entries(inputs)).filter(([, use]) => use.bytesInOutput > 0);
  return new Set(files.flatMap(([path]) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
}

function noticeOf(dir: string): string {
  const read = (file: string) => readFileSync(join(ROOT, dir, file), 'utf8');
  const { name, version, license, author } = Manifest.parse(JSON.parse(read('package.json')));
  const texts = readdirSync(join(ROOT, dir))
    .filter((file) => /^(licen[cs]e|notice)/i.test(file))
    .sort()
    .map((file) => `~~~text\n${read(file).replaceAll('\r', '').trim()}\n~~~`);
  if (!texts.length) texts.push(`The package has no licence file.${author ? ` Its author is ${author}.` : ''}`);
  return [`## ${name} ${version}`, `Licence: ${license}`, ...texts].join('\n\n');
}

export async function writeNotices(): Promise<void> {
  const notices = new Set([...(await bundledPackages())].map(noticeOf).sort());
  const head = "# Third-party notices\n\nStrata's bundles include these packages. `npm run notices` writes this file.";
  writeFileSync(join(ROOT, 'THIRD_PARTY_NOTICES.md'), `${[head, ...notices].join('\n\n')}\n`);
}
