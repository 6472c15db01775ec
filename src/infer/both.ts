// Most of what is inferred exists once for the old version and once for the new. Such things are kept as `[old, new]`.

export type Both<T> = readonly [old: T, next: T];

/** A position in `[old, new]`. */
export type SideIndex = typeof OLD | typeof NEW;
export const OLD = 0;
export const NEW = 1;
export const SIDES: Both<SideIndex> = [OLD, NEW];

/** The names that the two versions get in a drafted project. */
export const VERSIONS: Both<string> = ['v1', 'v2'];

export const otherThan = (side: SideIndex): SideIndex => (side === OLD ? NEW : OLD);

/** Calls `make` for the old side and then for the new. */
export function both<T>(make: (side: SideIndex) => T): Both<T> {
  return [make(OLD), make(NEW)];
}
