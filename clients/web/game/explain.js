// The server's codes, in a player's words.

import { Disconnected, DisconnectReason, Refusal, Refused, Rejected, ResultCode } from "../client/index.js";

/** @type {Record<number, string>} */
const RESULTS = {
  [ResultCode.OFF_MAP]: "That is off the map.",
  [ResultCode.MALFORMED]: "That cannot be sent as it is.",
  [ResultCode.TOO_MANY]: "Too much at once.",
  [ResultCode.INTERRUPTED]: "That was interrupted, and may not have happened.",
  [ResultCode.DEAD]: "You are dead.",
  [ResultCode.TOO_EARLY]: "Not yet.",
  [ResultCode.OUT_OF_RANGE]: "Too far away.",
  [ResultCode.NO_LINE_OF_SIGHT]: "Something is in the way.",
  [ResultCode.NOT_ENOUGH_MANA]: "Not enough mana.",
  [ResultCode.NO_TARGET]: "There is nobody or nothing there.",
  [ResultCode.PROTECTED]: "There is no fighting here.",
  [ResultCode.NOT_OWNED]: "You do not have that.",
  [ResultCode.BAD_COUNT]: "That amount will not do.",
  [ResultCode.INVENTORY_FULL]: "There is no room in the bag.",
  [ResultCode.RESERVED]: "That is someone else's for now.",
  [ResultCode.NOT_USABLE]: "That cannot be used like this.",
  [ResultCode.TOO_LONG]: "That is too long.",
  [ResultCode.UNKNOWN_COMMAND]: "This world has no such thing to do.",
  [ResultCode.UNKNOWN_SKILL]: "You do not have that skill.",
  [ResultCode.REFUSED]: "You cannot do that now.",
  [ResultCode.SCRIPT_FAILED]: "The world's script went wrong, so nothing happened.",
  [ResultCode.ALREADY_DONE]: "That can be done only once.",
  [ResultCode.CHANGED]: "Something changed just then. Try again.",
  [ResultCode.PARTY_FULL]: "The party is full.",
  [ResultCode.IN_PARTY]: "They are in a party already.",
  [ResultCode.NOT_LEADER]: "Only the party's leader can do that.",
  [ResultCode.MUTED]: "You have been muted.",
  [ResultCode.BOUND]: "That item is bound to its owner, and cannot change hands.",
  [ResultCode.CONTAINER_FULL]: "There is no room for that in there.",
  [ResultCode.NOT_EMPTY]: "It must be emptied first.",
  [ResultCode.CLAIMED]: "Someone else got there first.",
  [ResultCode.STORAGE_FULL]: "The server has no room to store that. Try again later.",
};

/** @type {Record<number, string>} */
const REFUSALS = {
  [Refusal.METHOD_NOT_OFFERED]: "This world does not offer that way to log in.",
  [Refusal.BAD_NAME]: "A name has 1 to 24 letters or digits, and may have spaces and - _ ' .",
  [Refusal.NAME_TAKEN]: "That name is taken.",
  [Refusal.NO_SUCH_CLASS]: "This world has no such class.",
  [Refusal.BUSY]: "The world is busy. Try again in a moment.",
  [Refusal.BAD_CREDENTIAL]: "The name or the password is wrong, or the session has expired.",
  [Refusal.TOO_MANY_ATTEMPTS]: "Too many attempts. Wait a minute.",
  [Refusal.BAD_PASSWORD]: "A password has 8 to 128 characters.",
  [Refusal.TOO_MANY_CHARACTERS]: "This account has all the characters that it may.",
  [Refusal.SESSION_OVER]: "This session is over.",
};

/** @type {Record<number, string>} */
const DISCONNECTS = {
  [DisconnectReason.LOGGED_OUT]: "You have logged out.",
  [DisconnectReason.REPLACED]: "This account is now playing somewhere else.",
  [DisconnectReason.BANISHED]: "You were sent out of the world.",
  [DisconnectReason.SHUTDOWN]: "The server has shut down.",
  [DisconnectReason.TOO_MANY_CONNECTIONS]: "The server, or your network's share of it, is full. Try again in a moment.",
};

/** The operator's own message follows these. @type {Record<number, string>} */
const OPERATORS_REFUSALS = {
  [Refusal.BANNED]: "This account is banned.",
  [Refusal.MAINTENANCE]: "The world is closed for maintenance.",
};

/** @type {Record<number, string>} */
const OPERATORS_DISCONNECTS = {
  [DisconnectReason.KICKED]: "You were disconnected by the staff.",
  [DisconnectReason.BANNED]: "This account is banned.",
  [DisconnectReason.MAINTENANCE]: "The world is closed for maintenance.",
};

/**
 * @param {Error} error
 * @param {Record<number, string>} [words] By `ResultCode`, where the command's own are clearer. They may be empty.
 */
export function explain(error, words) {
  if (error instanceof Refused || error instanceof Disconnected) {
    const ordered = (error instanceof Refused ? OPERATORS_REFUSALS : OPERATORS_DISCONNECTS)[error.reason];
    if (ordered) return `${ordered} ${error.detail}`.trim();
  }
  if (error instanceof Rejected && words && error.code in words) return words[error.code];
  const known =
    (error instanceof Rejected && RESULTS[error.code]) ||
    (error instanceof Refused && REFUSALS[error.reason]) ||
    (error instanceof Disconnected && DISCONNECTS[error.reason]);
  return known || `${error.message.charAt(0).toUpperCase()}${error.message.slice(1)}.`;
}
