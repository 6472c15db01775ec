#!/usr/bin/env node
// This is both dist/cli.js and dist/child.cjs. Each runs the bundle of its own name, which is one function.
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { compileCached } from './process/compile-cached.js';

const bundle = fileURLToPath(import.meta.url).replace(/\.c?js$/, '.bundle.js');
compileCached(bundle).runInThisContext()(createRequire(import.meta.url), import.meta.url);
