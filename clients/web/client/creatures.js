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
  const arePlayers = isPlayed(content, a) && isPlayed(content, b);
  if (arePlayers && content.spaces.get(spaceKey)?.pvp) return "enemy";
  const attitudes = [attitude(content, a, b), attitude(content, b, a)];
  if (attitudes.includes("friend")) return "friend";
  return attitudes.includes("enemy") && !arePlayers ? "enemy" : "neutral";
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

/** @type {(content: Content, of: Entity, toward: Entity) => Standing} */
function attitude(content, of, toward) {
  const [own, other] = [factionOf(content, of), factionOf(content, toward)];
  if (!own || !other) return "neutral";
  for (const key of isPlayed(content, toward) ? [other.key, PLAYERS] : [other.key]) {
    if (own.friendly.includes(key)) return "friend";
    if (own.hostile.includes(key)) return "enemy";
  }
  return "neutral";
}
