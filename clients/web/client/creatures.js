// What an entity's properties and the manifest tell together: its skills, its faction, and how it stands to others.

import { ArchetypeKind, PropertyKey } from "./protocol.js";

/**
 * @import { Content } from "./content.js"
 * @import { Entity } from "./entity.js"
 * @import { Faction } from "./protocol.js"
 * @typedef {"friend" | "neutral" | "enemy"} Standing
 */

/** The faction that also stands for every player and player's pet. */
const PLAYERS = "players";

/** @type {(content: Content, entity: Entity) => readonly string[]} */
export function skillsOf(content, entity) {
  if (!entity.properties.has(PropertyKey.SKILLS)) return content.archetypes.get(entity.archetype)?.skills ?? [];
  const places = entity.table(PropertyKey.SKILLS);
  return Object.keys(places).sort((a, b) => Number(places[a]) - Number(places[b]));
}

/** @type {(content: Content, entity: Entity) => Faction | undefined} */
export const factionOf = (content, entity) =>
  content.factions.get(entity.text(PropertyKey.FACTION) || (content.archetypes.get(entity.archetype)?.faction ?? ""));

/** @type {(content: Content, spaceKey: string, a: Entity, b: Entity) => Standing} */
export function standing(content, spaceKey, a, b) {
  if (!fights(content, a) || !fights(content, b)) return "neutral";
  const party = a.integer(PropertyKey.PARTY);
  if ((a.owner || a.id) === (b.owner || b.id) || (party && party === b.integer(PropertyKey.PARTY))) return "friend";
  const [ofA, ofB] = [factionOf(content, a), factionOf(content, b)];
  if (!ofA || !ofB) return "neutral";
  const [isAPlayed, isBPlayed] = [isPlayed(content, a), isPlayed(content, b)];
  const attitudes = [attitude(ofA, ofB, isBPlayed && !isAPlayed), attitude(ofB, ofA, isAPlayed && !isBPlayed)];
  const byFactions = attitudes.includes("enemy") ? "enemy" : attitudes.includes("friend") ? "friend" : "neutral";
  if (!isAPlayed || !isBPlayed) return byFactions;
  if (!content.spaces.get(spaceKey)?.pvp) return byFactions === "enemy" ? "neutral" : "friend";
  return byFactions === "friend" && (ofA.key !== PLAYERS || ofB.key !== PLAYERS) ? "friend" : "enemy";
}

/** @type {(content: Content, entity: Entity) => boolean} */
function fights(content, entity) {
  const kind = content.archetypes.get(entity.archetype)?.kind;
  return kind === ArchetypeKind.PLAYER || kind === ArchetypeKind.MONSTER;
}

/**
 * A player, or a player's pet.
 * @type {(content: Content, entity: Entity) => boolean}
 */
export const isPlayed = (content, entity) =>
  content.archetypes.get(entity.archetype)?.kind === ArchetypeKind.PLAYER ||
  entity.integer(PropertyKey.OWNER_CHARACTER) !== 0n;

/**
 * For one that is played, what `own` thinks of "players" holds if `other` is in neither of its lists.
 * @type {(own: Faction, other: Faction, isOtherPlayed: boolean) => Standing}
 */
function attitude(own, other, isOtherPlayed) {
  for (const key of isOtherPlayed ? [other.key, PLAYERS] : [other.key]) {
    if (own.friendly.includes(key)) return "friend";
    if (own.hostile.includes(key)) return "enemy";
  }
  return "neutral";
}
