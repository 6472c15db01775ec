import { availableParallelism } from 'node:os';
import { resolve } from 'node:path';
import { defineConfig } from 'vitest/config';
import { hasSystemSandbox } from './src/base/process/landstrip.js';

// With no sandbox Fourcell runs only JavaScript modules, and the tests have builds of every kind.
const preloads = hasSystemSandbox() ? [] : [resolve('test/support/fake-sandbox.cjs')];
const preloadFlags = preloads.map((file) => `--require ${JSON.stringify(file)}`).join(' ');

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    exclude: ['test/browser/**'],
    // Mark one test with `{ tags: 'slow' }`, or a whole file with a `@module-tag` comment.
    tags: [{ name: 'slow', description: 'Takes seconds. `npm run test:slow` runs it, and `npm test` does not.' }],
    // Tests share no state but scratch folders.
    isolate: false,
    // The extra workers keep the cores busy while tests wait for a process or a time limit.
    maxWorkers: availableParallelism() + 2,
    setupFiles: preloads,
    env: {
      // Node takes longer to read extra certificates than to start, and only the tests that call npm need them.
      NODE_EXTRA_CA_CERTS: '',
      // The tests start many short-lived processes, and each uses less CPU time with one V8 helper thread than with four.
      NODE_OPTIONS: `${process.env.NODE_OPTIONS ?? ''} --v8-pool-size=1 ${preloadFlags}`,
    },
    provide: { extraCertificates: process.env.NODE_EXTRA_CA_CERTS ?? '', hasSandbox: hasSystemSandbox() },
    // Most tests start processes, and CI machines are slow at that.
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
