/** An amount as the shop's events carry it. */
export function toWireAmount(cents) {
  return cents / 100;
}
