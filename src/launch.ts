#!/usr/bin/env node
// This is both dist/cli.js and dist/child.js. Each runs the bundle of its own name, which the build wraps in a function.
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { compileCached } from './process/compile-cached.js';

const bundle = fileURLToPath(import.meta.url).replace(/\.js$/, '.bundle.js');
compileCached(bundle).runInThisContext()(createRequire(import.meta.url), import.meta.url);
