// Tells a change from a repeat.

/**
 * Compares scalars, arrays, maps and plain objects by what they hold. The order of keys does not count.
 * @type {(a: unknown, b: unknown) => boolean}
 */
export function isSame(a, b) {
  if (typeof a !== "object" || typeof b !== "object" || !a || !b) return Object.is(a, b);
  if (Object.getPrototypeOf(a) !== Object.getPrototypeOf(b)) return false;
  const [ours, theirs] = [a, b].map((it) => (it instanceof Map ? it : new Map(Object.entries(it))));
  return ours.size === theirs.size && [...ours].every(([key, it]) => theirs.has(key) && isSame(it, theirs.get(key)));
}
