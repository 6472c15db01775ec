// Prints the JSON Schema of every command's answer, derived from the answers' types.
import { createGenerator } from 'ts-json-schema-generator';

const generator = createGenerator({
  path: 'src/ui/report/answers.ts',
  type: 'Answer',
  skipTypeCheck: true,
  topRef: false,
  // Answers may gain keys, and a program that validates them with an older copy of this schema must keep working.
  additionalProperties: true,
});
const { definitions: derived, $schema, ...root } = generator.createSchema('Answer');
// An `Exact` is a class only in memory: in JSON it is a number like any other.
const { Exact, Numeric, JsonObject, ...definitions } = derived;
definitions.Json = { description: 'Any JSON value. Numbers keep every digit, so they may exceed a double.' };

console.log(JSON.stringify({ $schema, title: "Fourcell's JSON answers", ...root, definitions }, null, 2));
