import { fullFormats } from 'ajv-formats/dist/formats.js';
import { isNumeric, type Json, own } from '../../json/value.js';
import { between, type Dice, pick } from './dice.js';
import { patternText } from './pattern.js';

interface Format {
  /** The plainest first, then those that code most often gets wrong. */
  edges: string[];
  draw(dice: Dice): string;
  /** A value of exactly this length, if the format has one. */
  sized?(length: number): string;
}

const like = (pattern: string, most: number) => (dice: Dice) => patternText(pattern, dice, between(dice, 1, most));
const filled = (head: string, tail: string, filler: string) => (length: number) =>
  head + filler.repeat(Math.max(0, length - head.length - tail.length)) + tail;
const instant = (dice: Dice): string =>
  new Date(between(dice, 0, 2 ** 31) * 1000 + between(dice, 0, 999)).toISOString();
const clock = (dice: Dice): string =>
  instant(dice).slice(11, pick(dice, [19, 19, 23])) +
  pick(dice, ['Z', 'Z', 'Z', '+00:00', '+02:00', '-08:00', '+05:45']);

const DATE_TIME: Format = {
  edges: [
    ...['2024-01-15T12:00:00Z', '2024-03-01T01:30:00+05:30', '2024-01-15T12:00:00.123Z', '2023-12-31T23:59:59-08:00'],
    ...['1970-01-01T00:00:00Z', '2024-02-29T23:59:59.999Z', '2038-01-19T03:14:08Z', '1969-12-31T23:59:59Z'],
    ...['2024-01-15T12:00:00.5Z', '2024-01-15T12:00:00.123456Z', '2024-01-15T12:00:00.123456789+00:00'],
    ...['2001-09-09T01:46:39Z', '2024-11-03T01:30:00-03:30', '9999-12-31T23:59:59Z'],
  ],
  draw: (dice) => instant(dice).slice(0, 11) + clock(dice),
  sized: filled('2024-01-15T12:00:00.', 'Z', '0'),
};
const TIME: Format = { edges: ['12:00:00Z', '23:59:59.999+05:30', '00:00:00Z', '00:30:00-08:00'], draw: clock };
const URL_FORMAT: Format = {
  edges: ['https://example.com', 'https://example.com:8443/a%20b/?q=1&r=%C3%A9#top', 'http://example.org/'],
  draw: like('https://([a-z]{1,8}\\.)?example\\.com(/[a-z0-9]{1,8}){0,3}(\\?[a-z]=[a-z0-9]{1,5})?', 50),
  sized: filled('https://example.com/', '', 'a'),
};
const URI: Format = { ...URL_FORMAT, edges: [...URL_FORMAT.edges, 'urn:example:a', 'mailto:a@example.com', 'a:b'] };
const REFERENCE: Format = { ...URI, edges: [...URI.edges, '/a', '../a?b', '#a', ''] };

const FORMATS: Readonly<Record<string, Format>> = {
  'date-time': DATE_TIME,
  'iso-date-time': { ...DATE_TIME, edges: [...DATE_TIME.edges, '2024-01-15T12:00:00'] },
  time: TIME,
  'iso-time': { ...TIME, edges: [...TIME.edges, '12:00:00'] },
  date: {
    edges: ['2024-01-15', '2024-02-29', '2023-12-31', '1970-01-01', '1969-12-31', '2038-01-20', '9999-12-31'],
    draw: (dice) => instant(dice).slice(0, 10),
  },
  duration: {
    edges: ['P1D', 'PT0S', 'PT90M', 'P1Y2M3DT4H5M6S', 'P2W', 'P1M', 'PT1M'],
    draw: like('P([1-9]\\d?D)?T([1-9]\\d?H)?([1-9]\\d?M)?[1-9]\\d?S', 14),
  },
  url: URL_FORMAT,
  uri: URI,
  'uri-reference': REFERENCE,
  'uri-template': { ...REFERENCE, edges: [...REFERENCE.edges, '/a/{id}'] },
  email: {
    edges: ['a@example.com', 'First.Last+tag@mail.example.org', "o'a@example.com", '007@example.com', 'a@b.c'],
    draw: like('[a-z0-9]{1,10}([.+_][a-z0-9]{1,6})?@example\\.(com|org)', 28),
    sized: filled('', '@example.com', 'a'),
  },
  hostname: {
    edges: ['example.com', 'a', 'A-1.Example.ORG', 'xn--bcher-kva.example'],
    draw: like('([a-z][a-z0-9]{0,8}\\.){1,2}example', 24),
    sized: (length) => `${'abcdefghi.'.repeat(26).slice(0, length - 1)}a`,
  },
  ipv4: {
    edges: ['192.0.2.1', '0.0.0.0', '255.255.255.255', '203.0.113.10'],
    draw: (dice) => `${pick(dice, ['192.0.2', '198.51.100', '203.0.113'])}.${between(dice, 0, 255)}`,
  },
  ipv6: {
    edges: ['2001:db8::1', '::', '2001:0DB8:0000:0000:0000:0000:0000:0001', '::ffff:192.0.2.1'],
    draw: like('2001:db8(:[0-9a-f]{1,4}){6}', 38),
  },
  uuid: {
    edges: [
      '00000000-0000-4000-8000-000000000001',
      'ABCDEF01-2345-4789-ABCD-EF0123456789',
      '00000000-0000-0000-0000-000000000000',
      'ffffffff-ffff-ffff-ffff-ffffffffffff',
    ],
    draw: like('[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}', 1),
  },
  regex: { edges: ['a', '^[a-z]+$', ''], draw: like('[a-z]+[*+?]?', 8), sized: filled('', '', 'a') },
  'json-pointer': { edges: ['/a', '', '/a~1b/0'], draw: like('(/[a-z0-9]+)+', 16), sized: filled('/', '', 'a') },
  'json-pointer-uri-fragment': { edges: ['#/a', '#'], draw: like('#(/[a-z0-9]+)+', 16), sized: filled('#/', '', 'a') },
  'relative-json-pointer': { edges: ['0', '1/a', '0#'], draw: like('\\d(/[a-z]+)*', 12), sized: filled('0/', '', 'a') },
  byte: {
    edges: ['YQ==', '', '+/+/', 'YWI='],
    draw: like('([A-Za-z0-9+/]{4})+', 32),
    sized: (length) => 'YWFh'.repeat(Math.ceil(length / 4)),
  },
};

/** How to write text of a format. Undefined for those that say nothing about text. */
export function formatOf(name: string | undefined): Format | undefined {
  return name === undefined ? undefined : own(FORMATS, name);
}

type Test = true | RegExp | ((value: unknown) => boolean);

export function hasFormat(value: Json, name: string): boolean {
  const format = own(fullFormats as Record<string, unknown>, name) as Test | { type?: string; validate: Test };
  const { type = 'string', validate } =
    typeof format === 'object' && 'validate' in format ? format : { type: undefined, validate: format ?? true };
  const plain = isNumeric(value) ? Number(value) : value;
  if (typeof plain !== type || validate === true) return true;
  return validate instanceof RegExp ? validate.test(plain as string) : validate(plain);
}
