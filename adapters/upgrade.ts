/** Dollars to cents. It rounds because 0.29 * 100 is 28.999999999999996 in binary floats. */
export default function upgrade({ price, ...rest }: Record<string, unknown>): Record<string, unknown> {
  if (typeof price !== 'number') return { unresolved: 'the quote has no price' };
  return { ...rest, price_cents: Math.round(price * 100), currency: 'USD' };
}
