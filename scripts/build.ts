// Makes the bundles in dist/.
import { build, type BuildOptions } from 'esbuild';

const common: BuildOptions = { bundle: true, minify: true, outdir: 'dist', logLevel: 'warning' };

// jsonc-parser's default entry builds, then fails to load.
const node: BuildOptions = { ...common, platform: 'node', target: 'node20', mainFields: ['module', 'main'] };

const bundles: BuildOptions[] = [
  { ...node, entryPoints: { extension: 'src/vscode/extension.ts' }, external: ['vscode'] },
  { ...node, entryPoints: { cli: 'src/cli/main.ts' }, external: ['@vscode/ripgrep'] },
  {
    ...common,
    entryPoints: { webview: 'webview/main.tsx' },
    target: 'es2023',
    alias: { react: 'preact/compat', 'react-dom': 'preact/compat' },
    loader: { '.ttf': 'file' },
    assetNames: '[name]',
  },
];

Promise.all(bundles.map((options) => build(options))).catch(() => (process.exitCode = 1));
