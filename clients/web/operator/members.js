// The cluster's processes: a card per zone node, a row for each of the rest, and their hand-offs.

import { colourOf } from "./colours.js";
import { offerDrain } from "./dialogs.js";
import { count, fill, find, showEach } from "./dom.js";

/** @import { Figure, Member, Queue, Status } from "./api.js" */

const HISTORY_POLLS = 60;
const HAND_OFFS_SHOWN = 8;
/** Past this share of its bound, a queue or a tick is marked. */
const OVERLOADED = 0.8;

const brief = new Intl.NumberFormat("en", { notation: "compact" });

/** @type {WeakMap<HTMLElement, number[]>} */
const tickHistories = new WeakMap();

/** @param {Member} member */
export const isZoneNode = (member) => member.role === "zone-node";

/** @param {Status} status */
export function showMembers({ nodes: members, tick_ms, time_ms, edition }) {
  /** @type {Figure[]} */
  const figures = ["players", "connections", "monsters", "zones", "instances", "hand_offs"];
  const totals = figures.map((figure) => [figure, members.reduce((sum, member) => sum + member[figure], 0)]);
  fill(find(document, "#totals", HTMLElement), { ...Object.fromEntries(totals), edition });

  const nodes = members.filter(isZoneNode);
  const staying = nodes.filter((node) => !node.draining).length;
  showEach(find(document, "#nodes", HTMLElement), "node", nodes, idOf, (card, node) => {
    showNode(card, node, staying === 1, edition);
    showTick(card, node.tick_ms_p99, tick_ms);
  });
  const services = members.filter((member) => !isZoneNode(member));
  showEach(find(document, "#services tbody", HTMLElement), "service", services, idOf, showService);
  showHandOffs(nodes, time_ms);
}

/** @param {Member} member */
const idOf = (member) => member.id;

/** @param {number} ms */
const duration = (ms) => `${ms.toFixed(ms < 10 ? 2 : 1)} ms`;

/** @type {(card: HTMLElement, node: Member, isLast: boolean, edition: number) => void} */
function showNode(card, node, isLast, edition) {
  const { id, players, zones, monsters, ghosts, draining } = node;
  const running = node.edition < edition ? `still on edition ${node.edition}` : node.address;
  const state = draining ? "draining" : node.ready ? running : "not ready";
  fill(card, { id, state, players, zones, monsters, ghosts });
  card.style.setProperty("--node", colourOf(id));
  card.classList.toggle("draining", draining);
  const button = find(card, "button", HTMLButtonElement);
  button.ariaLabel = `Drain ${id}`;
  button.disabled = draining;
  button.onclick = () => offerDrain(node, isLast);
  showQueues(card, node.queues);
}

/** @type {(card: HTMLElement, ms: number, budgetMs: number) => void} */
function showTick(card, ms, budgetMs) {
  const history = [...(tickHistories.get(card) ?? [ms]), ms].slice(-HISTORY_POLLS);
  tickHistories.set(card, history);
  const top = 1.2 * Math.max(...history, 1);
  const line = history.map((ms, index) => `${index / (history.length - 1)},${1 - ms / top}`).join(" ");
  find(card, "polyline", SVGElement).setAttribute("points", line);
  find(card, "polygon", SVGElement).setAttribute("points", `0,1 ${line} 1,1`);
  find(card, ".tick", HTMLElement).classList.toggle("overloaded", ms > OVERLOADED * budgetMs);
  fill(card, { tick: duration(ms), budget: `${budgetMs} ms` });
}

/** @type {(row: HTMLElement, member: Member) => void} */
function showService(row, { id, role, ready, connections, path_queries, tick_ms_p99, queues }) {
  /** @type {Record<string, string>} */
  const works = { gateway: `${count(connections)} clients`, "pathfind-node": `${count(path_queries)} paths` };
  const work = ready ? (works[role] ?? "ready") : "not ready";
  fill(row, { id, work, tick: tick_ms_p99 ? duration(tick_ms_p99) : "" });
  showQueues(row, queues);
}

/** @param {Queue} queue */
const fullness = ({ depth, bound }) => depth / Math.max(bound, 1);

/** @type {(parent: HTMLElement, queues: Queue[]) => void} */
function showQueues(parent, queues) {
  const details = find(parent, ".queues", HTMLElement);
  const fullest = Math.max(0, ...queues.map(fullness));
  const drops = queues.reduce((sum, queue) => sum + queue.drops, 0);
  details.hidden = queues.length === 0;
  const summary = find(details, "summary", HTMLElement);
  summary.textContent = `Fullest queue ${Math.ceil(100 * fullest)}% · ${count(drops)} dropped`;
  summary.classList.toggle("overloaded", fullest > OVERLOADED || drops > 0);
  const nameOf = (/** @type {Queue} */ queue) => queue.name;
  showEach(find(details, "ul", HTMLElement), "queue", queues, nameOf, (row, queue) => {
    const dropped = queue.drops ? ` · ${count(queue.drops)} dropped` : "";
    fill(row, { name: queue.name, fill: `${brief.format(queue.depth)} / ${brief.format(queue.bound)}${dropped}` });
    find(row, "progress", HTMLProgressElement).value = fullness(queue);
    row.classList.toggle("overloaded", fullness(queue) > OVERLOADED || queue.drops > 0);
  });
}

/** @type {(nodes: Member[], nowMs: number) => void} */
function showHandOffs(nodes, nowMs) {
  const all = nodes.flatMap((node) => node.recent_hand_offs.map((handOff) => ({ ...handOff, from: node.id })));
  const latest = all.sort((a, b) => b.time_ms - a.time_ms).slice(0, HAND_OFFS_SHOWN);
  const keyOf = (/** @type {typeof all[0]} */ { character, time_ms }) => `${character}@${time_ms}`;
  showEach(find(document, "#hand-offs", HTMLElement), "hand-off", latest, keyOf, (row, handOff) => {
    const { character, from, to, time_ms } = handOff;
    const seconds = Math.max(0, Math.floor((nowMs - time_ms) / 1000));
    const age = seconds < 120 ? `${seconds} s ago` : `${count(Math.floor(seconds / 60))} min ago`;
    fill(row, { character: String(character), from, to, age });
    find(row, "[data-field=from]", HTMLElement).style.setProperty("--node", colourOf(from));
    find(row, "[data-field=to]", HTMLElement).style.setProperty("--node", colourOf(to));
  });
}
