// Most of what is inferred exists once for the old version and once for the new. Such things are kept as `[old, new]`.

export type OldAndNew<T> = readonly [old: T, next: T];

/** A position in `[old, new]`. */
export type SideIndex = typeof OLD | typeof NEW;
export const OLD = 0;
export const NEW = 1;
export const SIDES: OldAndNew<SideIndex> = [OLD, NEW];

/** The names that the two versions get in a drafted project. */
export const DRAFT_VERSIONS: OldAndNew<string> = ['v1', 'v2'];

export const getOtherSide = (side: SideIndex): SideIndex => (side === OLD ? NEW : OLD);

/** Calls `make` for the old side and then for the new. */
export function mapSides<T>(make: (side: SideIndex) => T): OldAndNew<T> {
  return [make(OLD), make(NEW)];
}
