// The bundles in dist/.
import { build, type BuildOptions } from 'esbuild';
import { ROOT } from './main';

// jsonc-parser's default entry builds, then fails to load.
const node: BuildOptions = { platform: 'node', target: 'node20', mainFields: ['module', 'main'] };

const BUNDLES = {
  extension: { ...node, entryPoints: { extension: 'src/vscode/extension.ts' }, external: ['vscode'] },
  cli: { ...node, entryPoints: { cli: 'src/cli/main.ts' }, external: ['@vscode/ripgrep'] },
  webview: {
    entryPoints: { webview: 'webview/main.tsx' },
    target: 'es2023',
    alias: { react: 'preact/compat', 'react-dom': 'preact/compat' },
    loader: { '.ttf': 'file' },
    assetNames: '[name]',
  },
} satisfies Record<string, BuildOptions>;

export const bundle = (name: keyof typeof BUNDLES, options: BuildOptions = {}) =>
  build({
    absWorkingDir: ROOT,
    bundle: true,
    minify: true,
    outdir: 'dist',
    logLevel: 'warning',
    ...BUNDLES[name],
    ...options,
    metafile: true,
  });

export const bundleExtension = (options?: BuildOptions) =>
  Promise.all([bundle('extension', options), bundle('webview', options)]);

export const bundleAll = async (options?: BuildOptions) =>
  (await Promise.all([bundleExtension(options), bundle('cli', options)])).flat();
