// Colours are 0xRRGGBB.

export const INK = 0x1d1630;
const SUNLIGHT = 0xfff6d0;

/** @type {(from: number, to: number, part: number) => number} */
export function mix(from, to, part) {
  const share = Math.round(part * 256);
  const redAndBlue = ((from & 0xff00ff) * (256 - share) + (to & 0xff00ff) * share) >>> 8;
  const green = ((from & 0xff00) * (256 - share) + (to & 0xff00) * share) >>> 8;
  return (redAndBlue & 0xff00ff) | (green & 0xff00);
}

/**
 * Lighter toward 1 and darker toward -1. Light is warm and shade is cool, which keeps both from turning grey.
 * @type {(colour: number, amount: number) => number}
 */
export const tone = (colour, amount) => (amount > 0 ? mix(colour, SUNLIGHT, amount) : mix(colour, INK, -amount));

/** @param {number} colour */
export const css = (colour, alpha = 1) => `rgb(${colour >> 16} ${(colour >> 8) & 255} ${colour & 255} / ${alpha})`;

export const DYES = [0xc8453c, 0x3f6fd1, 0x2f9e63, 0x8a4fc9, 0xdd8a2b, 0x22a3a6, 0xd2558f, 0x5a6ea8];
export const GOLD = 0xf2c14e;
export const STEEL = 0xb9c4d6;
export const WOOD = 0x8a5a36;
export const BONE = 0xe6dfc8;
export const RAGE = 0xff2a1a;
export const HEALING = 0x6af0a0;
