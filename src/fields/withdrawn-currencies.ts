/** By the decimal places of their minor unit, as ISO 4217 last gave it. Sources differ on ROL, so it is left out. */
const CODES: Readonly<Record<number, string>> = {
  0: 'ADP BEF BYR ESP GRD ITL LUF MGF PTE TPE TRL',
  2: `AFA ANG ATS AZM BGL BGN CSD CUC CYP DEM EEK FIM FRF GHC GWP HRK IEP LTL LVL MRO MTL MZM NLG SDD SIT SKK SLL SRG
      STD TMM USS VEB VEF YUM ZMK ZWD ZWL ZWN ZWR`,
};

/** The ISO 4217 codes that have gone out of use since the euro came, which old traces still hold, with their exponents. */
export const WITHDRAWN_CURRENCIES: readonly (readonly [code: string, exponent: number])[] = Object.entries(
  CODES,
).flatMap(([exponent, codes]) => codes.split(/\s+/).map((code) => [code, Number(exponent)] as const));
