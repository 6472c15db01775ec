import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    exclude: ['test/browser/**'],
    // Tests share no state but scratch folders, and mostly wait on processes.
    isolate: false,
    maxWorkers: '100%',
    // Node takes longer to read extra certificates than to start, and only the tests that call npm need them.
    env: { NODE_EXTRA_CA_CERTS: '' },
    provide: { extraCertificates: process.env.NODE_EXTRA_CA_CERTS ?? '' },
    // Most tests start processes, and CI machines are slow at that.
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
