// The language of the world's texts: the browser's, unless the player has chosen another.

/** @import { Client } from "../../client/index.js" */

const STORAGE_KEY = "tessera.language";
/** No language has this tag, so it gives the texts as they were written. */
export const ORIGINAL = "original";

let chosen = "";
try {
  chosen = localStorage.getItem(STORAGE_KEY) ?? "";
} catch {
  // A browser that blocks cookies throws. The choice then lasts as long as the page.
}

/** The player's choice, or "" for the browser's language. */
export const chosenLanguage = () => chosen;

/**
 * Only the browser's first language counts. A later one could beat the world's own, whose tag is not known.
 * @param {Client} client
 */
export const applyLanguage = (client) => client.setLanguage(chosen || navigator.language);

/** @type {(client: Client, tag: string) => void} */
export function chooseLanguage(client, tag) {
  chosen = tag;
  applyLanguage(client);
  try {
    localStorage.setItem(STORAGE_KEY, tag);
  } catch {
    // As above.
  }
}
