// On a machine with no sandbox, every process of the tests preloads this. It gives Fourcell a program in the sandbox's
// place that stops nothing, so that only the sandbox's own tests have to be skipped there.
const Module = require('node:module');
const { join } = require('node:path');

const original = Module.prototype.require;
Module.prototype.require = function (name) {
  if (name !== '@landstrip/landstrip') return original.call(this, name);
  return { binaryPath: () => join(__dirname, 'fake-sandbox.sh') };
};
