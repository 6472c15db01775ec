// Parses and formats RFC 3339 times, keeping every digit of the fraction.

import type Big from 'big.js';
import { decimal } from '../json/decimal.js';

const RFC_3339 = /^(\d{4}-\d\d-\d\d)[Tt ](\d\d:\d\d:\d\d)(\.\d{1,100})?(?:[Zz]|([+-])([01]\d|2[0-3]):([0-5]\d))$/;

/** Seconds since 1970. Undefined unless the text is a real time with a zone. Leap seconds are not accepted. */
export function parseInstant(text: string): Big | undefined {
  const [, date, time, fraction = '', sign, hours = 0, minutes = 0] = RFC_3339.exec(text) ?? [];
  const local = new Date(`${date}T${time}Z`);
  if (Number.isNaN(local.getTime()) || !local.toISOString().startsWith(`${date}T${time}`)) return undefined;
  const offset = (sign === '-' ? -60 : 60) * (Number(hours) * 60 + Number(minutes));
  return decimal(local.getTime() / 1000 - offset).plus(`0${fraction}`);
}

export const floorSeconds = (seconds: Big): number => seconds.round(0, seconds.lt(0) ? 3 : 0).toNumber();

/** Formats a time in UTC, with any fraction padded to groups of three digits. Undefined outside the years 0 to 9999. */
export function formatInstant(seconds: Big): string | undefined {
  const whole = floorSeconds(seconds);
  const date = new Date(whole * 1000);
  if (!(date.getUTCFullYear() >= 0 && date.getUTCFullYear() <= 9999)) return undefined;
  const digits = seconds.minus(whole).toFixed().slice(2);
  const fraction = digits && `.${digits.padEnd(Math.ceil(digits.length / 3) * 3, '0')}`;
  return `${date.toISOString().slice(0, 19)}${fraction}Z`;
}
