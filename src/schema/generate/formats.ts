// The string formats of JSON Schema, such as `date-time` and `email`: how to generate each.

import { type Arbitrary, constantFrom, date, integer, nat, tuple, uuid } from 'fast-check';
import { getOwn } from '../../base/json/value.js';
import { generateMatch, parsePattern } from './patterns.js';

interface TextFormat {
  /** Edge cases: the simplest value first, then those that code most often gets wrong. */
  edges: string[];
  arbitrary(): Arbitrary<string>;
  /** A value of exactly this length, if the format has one. */
  withLength?(length: number): string;
}

const matching = (pattern: string) => (): Arbitrary<string> => {
  const lengths = integer({ min: 1, max: Math.min(parsePattern(pattern).max, 40) });
  return tuple(lengths, nat()).map(([length, seed]) => generateMatch(pattern, length, seed));
};
const padBetween = (head: string, tail: string, filler: string) => (length: number) =>
  head + filler.repeat(Math.max(0, length - head.length - tail.length)) + tail;
const ZONES = ['Z', 'Z', 'Z', '+00:00', '+02:00', '-08:00', '+05:45'];
const instants = (): Arbitrary<string> =>
  tuple(
    date({ min: new Date(0), max: new Date(2 ** 31 * 1000), noInvalidDate: true }),
    constantFrom(19, 19, 23),
    constantFrom(...ZONES),
  ).map(([instant, end, zone]) => instant.toISOString().slice(0, end) + zone);

const DATE_TIME: TextFormat = {
  edges: [
    ...['2024-01-15T12:00:00Z', '2024-03-01T01:30:00+05:30', '2024-01-15T12:00:00.123Z', '2023-12-31T23:59:59-08:00'],
    ...['1970-01-01T00:00:00Z', '2024-02-29T23:59:59.999Z', '2038-01-19T03:14:08Z', '1969-12-31T23:59:59Z'],
    ...['2024-01-15T12:00:00.5Z', '2024-01-15T12:00:00.123456Z', '2024-01-15T12:00:00.123456789+00:00'],
    ...['2001-09-09T01:46:39Z', '2024-11-03T01:30:00-03:30', '9999-12-31T23:59:59Z'],
  ],
  arbitrary: instants,
  withLength: padBetween('2024-01-15T12:00:00.', 'Z', '0'),
};
const TIME: TextFormat = {
  edges: ['12:00:00Z', '23:59:59.999+05:30', '00:00:00Z', '00:30:00-08:00'],
  arbitrary: () => instants().map((instant) => instant.slice(11)),
};
const URL_FORMAT: TextFormat = {
  edges: ['https://example.com', 'https://example.com:8443/a%20b/?q=1&r=%C3%A9#top', 'http://example.org/'],
  arbitrary: matching('https://([a-z]{1,8}\\.)?example\\.com(/[a-z0-9]{1,8}){0,3}(\\?[a-z]=[a-z0-9]{1,5})?'),
  withLength: padBetween('https://example.com/', '', 'a'),
};
const URI: TextFormat = { ...URL_FORMAT, edges: [...URL_FORMAT.edges, 'urn:example:a', 'mailto:a@example.com', 'a:b'] };
const REFERENCE: TextFormat = { ...URI, edges: [...URI.edges, '/a', '../a?b', '#a', ''] };

const FORMATS: Readonly<Record<string, TextFormat>> = {
  'date-time': DATE_TIME,
  'iso-date-time': { ...DATE_TIME, edges: [...DATE_TIME.edges, '2024-01-15T12:00:00'] },
  time: TIME,
  'iso-time': { ...TIME, edges: [...TIME.edges, '12:00:00'] },
  date: {
    edges: ['2024-01-15', '2024-02-29', '2023-12-31', '1970-01-01', '1969-12-31', '2038-01-20', '9999-12-31'],
    arbitrary: () => instants().map((instant) => instant.slice(0, 10)),
  },
  duration: {
    edges: ['P1D', 'PT0S', 'PT90M', 'P1Y2M3DT4H5M6S', 'P2W', 'P1M', 'PT1M'],
    arbitrary: matching('P([1-9]\\d?D)?T([1-9]\\d?H)?([1-9]\\d?M)?[1-9]\\d?S'),
  },
  url: URL_FORMAT,
  uri: URI,
  'uri-reference': REFERENCE,
  'uri-template': { ...REFERENCE, edges: [...REFERENCE.edges, '/a/{id}'] },
  email: {
    edges: ['a@example.com', 'First.Last+tag@mail.example.org', "o'a@example.com", '007@example.com', 'a@b.c'],
    arbitrary: matching('[a-z0-9]{1,10}([.+_][a-z0-9]{1,6})?@example\\.(com|org)'),
    withLength: padBetween('', '@example.com', 'a'),
  },
  hostname: {
    edges: ['example.com', 'a', 'A-1.Example.ORG', 'xn--bcher-kva.example'],
    arbitrary: matching('([a-z][a-z0-9]{0,8}\\.){1,2}example'),
    withLength: (length) => `${'abcdefghi.'.repeat(26).slice(0, length - 1)}a`,
  },
  ipv4: {
    edges: ['192.0.2.1', '0.0.0.0', '255.255.255.255', '203.0.113.10'],
    arbitrary: matching('(192\\.0\\.2|198\\.51\\.100|203\\.0\\.113)\\.([1-9]?\\d|1\\d\\d|2[0-4]\\d)'),
  },
  ipv6: {
    edges: ['2001:db8::1', '::', '2001:0DB8:0000:0000:0000:0000:0000:0001', '::ffff:192.0.2.1'],
    arbitrary: matching('2001:db8(:[0-9a-f]{1,4}){6}'),
  },
  uuid: {
    edges: [
      '00000000-0000-4000-8000-000000000001',
      'ABCDEF01-2345-4789-ABCD-EF0123456789',
      '00000000-0000-0000-0000-000000000000',
      'ffffffff-ffff-ffff-ffff-ffffffffffff',
    ],
    arbitrary: () => uuid({ version: 4 }),
  },
  regex: { edges: ['a', '^[a-z]+$', ''], arbitrary: matching('[a-z]+[*+?]?'), withLength: padBetween('', '', 'a') },
  'json-pointer': {
    edges: ['/a', '', '/a~1b/0'],
    arbitrary: matching('(/[a-z0-9]+)+'),
    withLength: padBetween('/', '', 'a'),
  },
  'json-pointer-uri-fragment': {
    edges: ['#/a', '#'],
    arbitrary: matching('#(/[a-z0-9]+)+'),
    withLength: padBetween('#/', '', 'a'),
  },
  'relative-json-pointer': {
    edges: ['0', '1/a', '0#'],
    arbitrary: matching('\\d(/[a-z]+)*'),
    withLength: padBetween('0/', '', 'a'),
  },
  byte: {
    edges: ['YQ==', '', '+/+/', 'YWI='],
    arbitrary: matching('([A-Za-z0-9+/]{4})+'),
    withLength: (length) => 'YWFh'.repeat(Math.ceil(length / 4)),
  },
};

/** How to generate a format. Undefined for an unknown format, and for one that is not about strings. */
export function findTextFormat(name: string | undefined): TextFormat | undefined {
  return name === undefined ? undefined : getOwn(FORMATS, name);
}
