import { expect, it } from 'vitest';
import { Exact } from '../../src/base/json/value.js';
import { jsonLines } from '../support/folder.js';
import { outline, read } from './read.js';

const selection = { format: 'otlp', tool: ['quote'] };
const pairs = (object) =>
  Object.entries(object).map(([key, value]) => ({
    key,
    value: typeof value === 'string' ? { stringValue: value } : value,
  }));
const span = (attributes, more) => ({
  attributes: pairs(attributes),
  startTimeUnixNano: '1767607200000000000',
  ...more,
});
const genAi = (tool, result, more) => span({ 'gen_ai.tool.name': tool, 'gen_ai.tool.call.result': result }, more);
const from = (service, spans) => ({ scopeSpans: [{ spans }], resource: { attributes: pairs(service) } });
const payloads = (result) => outline(result).map((line) => line.replace(/^.*?: /, ''));

it('reads the spans of a tool in both conventions, as a document or as lines', async () => {
  const inference = (kind, more) => span({ 'openinference.span.kind': kind, 'output.value': '2', ...more });
  const spans = [
    genAi('quote', '1'),
    genAi('other', '0'),
    inference('TOOL', { 'tool.name': 'quote' }),
    inference('LLM', { 'tool.name': 'quote' }),
    span({ 'http.route': '/quote' }),
    genAi('quote', '3', { status: { code: 2 } }),
    span({ 'gen_ai.operation.name': 'execute_tool', 'gen_ai.tool.name': 'quote' }),
    inference('TOOL'),
  ];
  const expected = [
    '"1"',
    '"2"',
    '! an error result',
    '! a result with no text',
    '! a result whose tool cannot be told',
  ];
  const exported = (some) => ({ resourceSpans: [from({}, some)] });
  expect(payloads(await read(JSON.stringify(exported(spans), null, 1), selection))).toEqual(expected);
  expect(payloads(await read(jsonLines(spans.map((one) => exported([one]))), selection))).toEqual(expected);
});

it('makes a record of the span and its own resource, with structured values as JSON', async () => {
  const values = pairs({
    id: { intValue: '9007199254740993' },
    list: {
      arrayValue: { values: [{ doubleValue: 1.5 }, { intValue: 0 }, { boolValue: false }, { stringValue: '' }, {}] },
    },
    none: { kvlistValue: {} },
  });
  const resourceSpans = [
    from({ 'service.name': 'sizer', 'service.version': 'v1' }, [genAi('quote', { kvlistValue: { values } })]),
    from({ 'service.name': 'cron' }, [genAi('quote', '1')]),
    { scopeSpans: [{ spans: [genAi('quote', '1')] }] },
  ];
  const { records } = await read(JSON.stringify({ resourceSpans }), selection);
  expect(records.map(({ value }) => [value.caller, value.time])).toEqual(
    ['sizer@v1', 'cron', null].map((caller) => [caller, '1767607200000000000']),
  );
  expect(records[0].payload).toEqual({ id: new Exact('9007199254740993'), list: [1.5, 0, false, '', null], none: {} });
  expect(JSON.parse(records[1].text)).toEqual(records[1].value);
});
