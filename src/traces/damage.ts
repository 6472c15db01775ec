/** An input breaks off. The message completes a sentence that starts with the input's name. */
export class Damage extends Error {}
