// The player's party: how its members fare, who has invited the player, and the sheet from which it is run.

import { PropertyKey, ResultCode } from "../../client/index.js";
import { button, element, fill, form, meter, whenChanged } from "./dom.js";
import { menuSheet } from "./menu.js";

/**
 * @import { Companion, Party } from "../../client/protocol.js"
 * @import { Game } from "../game.js"
 * @import { Panel } from "./dom.js"
 */

/** The older ones show as these are answered. */
const INVITATIONS_SHOWN = 2;
const INVITING = {
  [ResultCode.NO_TARGET]: "Nobody else of that name is in the world.",
  [ResultCode.TOO_EARLY]: "Wait a little before you invite again.",
  [ResultCode.TOO_MANY]: "That player has too many invitations.",
};
const ANSWERING = {
  [ResultCode.NO_TARGET]: "That invitation no longer stands.",
  [ResultCode.NOT_LEADER]: "Whoever invited you no longer leads a party.",
  [ResultCode.IN_PARTY]: "Leave your own party first.",
};

/** @param {Game} game */
const ownCharacter = ({ view }) => view.player?.integer(PropertyKey.CHARACTER);

/** @param {Game} game */
const leads = (game) => game.view.party?.members[0]?.character === ownCharacter(game);

/** @param {Game} game */
export const mayInvite = (game) => !game.view.party || leads(game);

/** @type {(game: Game, name: string) => Promise<boolean>} */
export async function invite(game, name) {
  const isSent = await game.attempt(game.client.invite(name), INVITING);
  if (isSent) game.events.emit("notice", `You have invited ${name}.`, "plain");
  return isSent;
}

/** @type {(member: Companion, index: number) => HTMLElement} */
const nameTag = ({ name }, index) =>
  element("span", "name", index === 0 && element("b", { title: "Leader" }, "★"), element("bdi", "", name));

/** @type {Panel} */
export function partyFrames(game) {
  const list = element("section", { id: "companions", className: "frames", ariaLabel: "Party members" });
  /** @type {ReturnType<typeof memberFrame>[]} */
  let frames = [];
  /** @type {(party: Party | undefined) => void} */
  const showMembers = whenChanged((party) => {
    const members = party?.members ?? [];
    frames = members.flatMap((it, index) => (it.character === ownCharacter(game) ? [] : memberFrame(game, it, index)));
    fill(list, ...frames.map(({ node }) => node));
  });
  game.events.on("frame", () => {
    if (game.view.player) showMembers(game.view.party);
    for (const { advance } of frames) advance();
  });
  return list;
}

/** @type {(game: Game, member: Companion, index: number) => {node: HTMLElement, advance(): void}} */
function memberFrame(game, member, index) {
  const [health, state] = [meter("health"), element("small", "")];
  const find = () =>
    [...game.stage.actors.values()].find(({ entity }) => entity.integer(PropertyKey.CHARACTER) === member.character);
  const select = () => Object.assign(game, { target: find() ?? game.target });
  const node = button(
    { className: "frame", ariaLabel: member.name },
    select,
    nameTag(member, index),
    state,
    health.node,
  );
  /** @type {(words: string) => void} */
  const showState = whenChanged((words) => {
    fill(state, words);
    health.node.hidden = words !== "";
  });
  function advance() {
    const entity = find()?.entity;
    node.classList.toggle("chosen", entity !== undefined && entity === game.target?.entity);
    showState(!entity ? "Out of sight" : entity.isDead ? "Fallen" : "");
    if (entity) health.show(entity.number(PropertyKey.HEALTH), entity.number(PropertyKey.HEALTH_MAX));
  }
  return { node, advance };
}

/** @type {Panel} */
export function partyPanel(game) {
  const { client, view } = game;
  const [members, hint] = [element("ul", ""), element("p", "")];
  const name = element("input", {
    ariaLabel: "Name to invite",
    placeholder: "Name",
    autocomplete: "off",
    required: true,
  });
  const inviting = form(send, name, element("button", "primary", "Invite"));
  const leave = button("", () => game.attempt(client.leaveParty()), "Leave the party");
  const panel = menuSheet(game, { id: "party", name: "Party", key: "P" }, hint, members, inviting, leave);
  let last = view.inventory;

  async function send() {
    for (const field of inviting.querySelectorAll("input, button")) /** @type {HTMLElement} */ (field).blur();
    if (await invite(game, name.value.trim())) name.value = "";
  }

  /** @type {(party: Party | undefined, isLeader: boolean, size: number) => void} */
  const show = whenChanged((party, isLeader, size) => {
    const rows = (party?.members ?? []).map((member, index) => {
      const kick = () => game.attempt(client.leaveParty(member.character));
      const mayKick = isLeader && index > 0;
      return element(
        "li",
        "",
        nameTag(member, index),
        mayKick && button({ ariaLabel: `Kick ${member.name}` }, kick, "Kick"),
      );
    });
    fill(members, ...rows);
    fill(hint, party ? `${rows.length} of ${size} members` : "A party shares experience, loot, chat and dungeons.");
    inviting.hidden = party !== undefined && (!isLeader || rows.length >= size);
    members.hidden = leave.hidden = !party;
  });
  game.events.on("frame", () => show(view.party, leads(game), game.content.manifest.partySize));
  client.on("inventory", (inventory) => {
    for (const news of last ? changes(last.party, inventory.party) : []) game.events.emit("notice", news, "good");
    last = inventory;
  });
  return panel.node;
}

/** @type {(before: Party | undefined, after: Party | undefined) => string[]} */
function changes(before, after) {
  if (!after) return before ? ["You are no longer in a party."] : [];
  if (before?.id !== after.id) return ["You are in a party."];
  /** @type {(party: Party, other: Party) => Companion[]} */
  const onlyIn = (party, other) =>
    party.members.filter((it) => !other.members.some(({ character }) => character === it.character));
  const [leader] = after.members;
  return [
    ...onlyIn(after, before).map(({ name }) => `${name} has joined the party.`),
    ...onlyIn(before, after).map(({ name }) => `${name} has left the party.`),
    ...(leader?.character === before.members[0]?.character ? [] : [`${leader?.name} now leads the party.`]),
  ];
}

/** @type {Panel} */
export function invitationList(game) {
  const { client, view } = game;
  const list = element("section", { id: "invitations", ariaLive: "polite" });
  function show() {
    const cards = (view.inventory?.invitations ?? []).slice(0, INVITATIONS_SHOWN).map(({ character, name }) => {
      /** @param {boolean} accept */
      const answer = (accept) => () => game.attempt(client.answerInvitation(character, accept), ANSWERING);
      return element(
        "div",
        "frame",
        element("p", "", element("bdi", "", name), " invites you to a party."),
        element("div", "actions", button("primary", answer(true), "Join"), button("", answer(false), "Decline")),
      );
    });
    fill(list, ...cards);
  }
  client.on("inventory", show);
  show();
  return list;
}
