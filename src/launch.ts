#!/usr/bin/env node
// The launcher, built as both dist/cli.js and dist/child.cjs. It runs the bundle of the same name from cached bytecode.
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { compileCached } from './base/files/cache.js';

const bundle = fileURLToPath(import.meta.url).replace(/\.c?js$/, '.bundle.js');
const { script, saveBytecode } = compileCached(bundle);
script.runInThisContext()(createRequire(import.meta.url), import.meta.url, saveBytecode);
