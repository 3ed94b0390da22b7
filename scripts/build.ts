// Makes the bundles in dist/. With --debug they are readable and have source maps.
import { bundleAll } from './setup/bundles';
import { main } from './setup/main';

main(() => bundleAll(process.argv.includes('--debug') ? { minify: false, sourcemap: true } : {}));
