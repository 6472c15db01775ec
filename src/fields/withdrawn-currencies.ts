// ISO 4217 currencies that have been withdrawn since the euro came. Old traces may still have them.

/** The codes, by the decimal places of their minor unit. Sources differ on ROL, so it is left out. */
const CODES: Readonly<Record<number, string>> = {
  0: 'ADP BEF BYR ESP GRD ITL LUF MGF PTE TPE TRL',
  2: `AFA ANG ATS AZM BGL BGN CSD CUC CYP DEM EEK FIM FRF GHC GWP HRK IEP LTL LVL MRO MTL MZM NLG SDD SIT SKK SLL SRG
      STD TMM USS VEB VEF YUM ZMK ZWD ZWL ZWN ZWR`,
};

export const WITHDRAWN_CURRENCIES: readonly (readonly [code: string, exponent: number])[] = Object.entries(
  CODES,
).flatMap(([exponent, codes]) => codes.split(/\s+/).map((code) => [code, Number(exponent)] as const));
