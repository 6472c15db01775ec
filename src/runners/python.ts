import { FourcellError } from '../problems/error.js';
import type { PythonCode } from '../project/project.js';
import type { Runner, Setting } from './runner.js';

export function pythonRunner(_code: PythonCode, { name }: Setting): Runner {
  throw new FourcellError('cannot-start', `${name} is of a kind that cannot be run yet`, 'Use a module or a command.');
}
