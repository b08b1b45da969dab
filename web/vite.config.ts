import { join } from 'node:path';
import { defineConfig } from 'vite';

const root = import.meta.dirname;

/** `--mode viewer` leaves out GraphiQL, which takes most of the build's time. */
export default defineConfig(({ mode }) => ({
  root,
  publicDir: false,
  worker: { format: 'es' },
  build: {
    outDir: join(root, '../dist/web'),
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 5000,
    reportCompressedSize: false,
    license: { fileName: 'licenses.md' },
    rolldownOptions: {
      // "use client" in React libraries means nothing to a page with no server side.
      onwarn: (warning, warn) => (warning.code === 'MODULE_LEVEL_DIRECTIVE' ? undefined : warn(warning)),
      input: (mode === 'viewer' ? ['index.html'] : ['index.html', 'graphiql.html']).map((page) => join(root, page)),
    },
  },
}));
