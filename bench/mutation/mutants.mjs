// The single faults that can be planted in a source file: TypeScript, Python or jq, as the examples write them.

const SWAPS = {
  '*': ['/', '+'],
  '/': ['*', '-'],
  '+': ['-'],
  '<': ['<=', '>'],
  '>': ['>=', '<'],
  '===': ['!=='],
  '!==': ['==='],
  '&&': ['||'],
  '||': ['&&'],
  '??': ['||'],
};
const ROUNDINGS = ['Math.round', 'Math.floor', 'Math.ceil', ''];

/** A pattern, and what each match may become. An operator has spaces around it, which a type's brackets do not. */
const FAULTS = [
  [/(?<= )(?:[*/+<>]|[=!]==|&&|\|\||\?\?)(?= )/g, (operator) => SWAPS[operator]],
  [/!(?=\w)/g, () => ['']],
  [/(?<![\w."':+-])\d+\b/g, (digits) => [Number(digits) + 1, digits === '0' ? -1 : digits * 10].map(String)],
  [/'USD'/g, () => ["'EUR'"]],
  [/"\+00:00"/g, () => ['"+01:00"']],
  [/Math\.(?:round|floor|ceil)/g, (rounding) => ROUNDINGS.filter((other) => other !== rounding)],
  // A dropped branch: a guard, a step of a chain, a fallback, or a change of zone.
  [/^ *if \(.*;$/gm, () => ['']],
  [/\.(?:filter|sort)\(.*\)(?=;?$)/gm, () => ['']],
  [/ \?\? \w+| \/\/ (?:\.\w+|error\(.*?\))/g, () => ['']],
  [/\.astimezone\(.*?\)|, timezone\.utc/g, () => ['']],
];

/** Comments and interfaces, where a change would be no fault. */
const INERT = /\/\*[\s\S]*?\*\/|"""[\s\S]*?"""|^ *(?:\/\/|#).*$|^(?:export )?interface [\s\S]*?^\}/gm;

/** Each is the whole `text` with one fault, and says where: `line`, `from` and `to`. */
export function mutantsOf(source) {
  const code = source.replace(INERT, (inert) => ' '.repeat(inert.length));
  return FAULTS.flatMap(([pattern, replacementsOf]) =>
    [...code.matchAll(pattern)].flatMap(({ 0: from, index }) => {
      const [before, after] = [source.slice(0, index), source.slice(index + from.length)];
      return replacementsOf(from).map((to) => ({
        text: before + to + after,
        line: before.split('\n').length,
        from,
        to,
      }));
    }),
  );
}
