// The bundles in dist/.
import { build, type BuildOptions, type Plugin } from 'esbuild';
import { ROOT } from './main';

// jsonc-parser's default entry builds, then fails to load.
const node: BuildOptions = { platform: 'node', target: 'node20', mainFields: ['module', 'main'] };

/**
 * Libraries that the extension loads only when it needs them. In one bundle they would all be parsed at
 * activation, which holds up the extension host. Each is a file in dist/lib, made of these modules.
 */
const LAZY = {
  sdk: ['@anthropic-ai/sdk'],
  mcp: ['@modelcontextprotocol/client', '@modelcontextprotocol/client/stdio'],
  html: ['htmlparser2'],
};

const fromLib: Plugin = {
  name: 'from-lib',
  setup(plugin) {
    plugin.onResolve({ filter: /^[^.]/ }, ({ path }) => {
      const [name] = Object.entries(LAZY).find(([, modules]) => modules.includes(path)) ?? [];
      return name ? { path: `./lib/${name}.js`, external: true } : undefined;
    });
  },
};

const BUNDLES = {
  extension: {
    ...node,
    entryPoints: { extension: 'src/vscode/extension.ts' },
    external: ['vscode'],
    plugins: [fromLib],
    supported: { 'dynamic-import': false },
  },
  cli: { ...node, entryPoints: { cli: 'src/cli/main.ts' }, external: ['@vscode/ripgrep'] },
  webview: {
    entryPoints: { webview: 'webview/main.tsx' },
    target: 'es2023',
    alias: { react: 'preact/compat', 'react-dom': 'preact/compat' },
    loader: { '.ttf': 'file' },
    assetNames: '[name]',
  },
} satisfies Record<string, BuildOptions>;

const make = (options: BuildOptions) =>
  build({
    absWorkingDir: ROOT,
    bundle: true,
    minify: true,
    outdir: 'dist',
    logLevel: 'warning',
    ...options,
    metafile: true,
  });

export const bundle = (name: keyof typeof BUNDLES, options?: BuildOptions) => make({ ...BUNDLES[name], ...options });

function bundleLibrary([name, modules]: [string, string[]], options?: BuildOptions) {
  const contents = modules.map((module) => `export * from '${module}';`).join('\n');
  return make({
    ...node,
    ...options,
    stdin: { contents, resolveDir: ROOT },
    outdir: undefined,
    outfile: `dist/lib/${name}.js`,
  });
}

export const bundleExtension = (options?: BuildOptions) =>
  Promise.all([
    bundle('extension', options),
    bundle('webview', options),
    ...Object.entries(LAZY).map((library) => bundleLibrary(library, options)),
  ]);

export const bundleAll = async (options?: BuildOptions) =>
  (await Promise.all([bundleExtension(options), bundle('cli', options)])).flat();
