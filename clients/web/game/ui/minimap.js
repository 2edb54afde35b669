// The land around the player, from above. A click on it walks there.

import { ArchetypeKind, CELL, cellOf } from "../../client/index.js";
import { Cache } from "../art/cache.js";
import { css } from "../art/colour.js";
import { contextOf, Pixels } from "../art/pixels.js";
import { colourOfNode } from "../scene/zones.js";
import { Kind } from "../terrain/survey.js";
import { element, fill, whenChanged } from "./dom.js";

/**
 * @import { Point } from "../../client/index.js"
 * @import { Game } from "../game.js"
 * @import { Land } from "../terrain/land.js"
 */

const CELLS_ACROSS = 88;
const DOT = 4;
const SHEET_CELLS = 64;
const REDRAW_MS = 100;
const GROUND = {
  [Kind.GRASS]: 0x62a64e,
  [Kind.STREET]: 0xb3a892,
  [Kind.FLOOR]: 0xb4824e,
  [Kind.BRIDGE]: 0xb4824e,
  [Kind.TREE]: 0x2c6640,
  [Kind.WATER]: 0x4092c8,
  [Kind.FENCE]: 0x8a5a36,
  [Kind.BLOCK]: 0x8a6a5a,
  [Kind.HOUSE]: 0x8c4434,
  [Kind.WALL]: 0x5c5a68,
};
/** @type {Record<number, string>} */
const MARKS = {
  [ArchetypeKind.PLAYER]: "#2f6fe8",
  [ArchetypeKind.MONSTER]: "#e0342a",
  [ArchetypeKind.NPC]: "#18c8e8",
  [ArchetypeKind.PROP]: "#f0f0f0",
  [ArchetypeKind.GROUND_ITEM]: "#ffdf70",
};
const MONSTER_MARKS = { friend: "#18c8e8", neutral: "#e89a2a", enemy: MARKS[ArchetypeKind.MONSTER] };

/** @type {import("./dom.js").Panel} */
export function minimapPanel(game) {
  const canvas = element("canvas", { width: CELLS_ACROSS * DOT, height: CELLS_ACROSS * DOT, ariaLabel: "Map" });
  const [context, place, cluster] = [contextOf(canvas), element("div", "place"), element("div", "cluster")];
  /** @type {WeakMap<object, Cache<string, ImageBitmap>>} */
  const atlases = new WeakMap();
  const showPlace = whenChanged(
    (/** @type {string} */ space, /** @type {string} */ cell, /** @type {string} */ peace) => {
      fill(
        place,
        element("h2", "", space.replaceAll(/[_-]/g, " ")),
        element("span", "", cell),
        peace && element("em", peace.toLowerCase(), peace),
      );
    },
  );
  const showCluster = whenChanged(
    (/** @type {boolean} */ isShown, /** @type {bigint} */ node, /** @type {string} */ facts) => {
      const name = element("b", "", `node ${node}`);
      name.style.color = css(colourOfNode(node));
      fill(cluster, isShown && name, isShown && facts);
    },
  );
  let drawnMs = 0;
  game.events.on("frame", (nowMs) => {
    const { stage, view, client } = game;
    const [land, centre] = [stage.terrain?.land, stage.player?.pose];
    if (!land || !centre || nowMs - drawnMs < REDRAW_MS) return;
    drawnMs = nowMs;
    const sheets = atlases.get(stage.scenery ?? land) ?? new Cache(32);
    atlases.set(stage.scenery ?? land, sheets);
    /** @type {(left: number, top: number) => ImageBitmap} */
    const paint = (left, top) => stage.scenery?.overview(left, top, SHEET_CELLS) ?? paintSheet(land, left, top).image;
    drawMap(context, game, centre, (left, top) => sheets.get(`${left} ${top}`, () => paint(left, top)));
    const { x, y } = cellOf(centre);
    showPlace(
      view.space ? game.content.nameOf(view.space) : view.spaceKey,
      `${x}, ${y}`,
      land.safeAreaAt(x, y) ? "Safe" : view.space?.pvp ? "PvP" : view.instance ? "Private" : "",
    );
    showCluster(stage.zones.isShown, view.node, `${view.entities.size} in view · ${2 * client.latencyMs} ms`);
  });
  canvas.addEventListener("click", ({ offsetX, offsetY }) => {
    const [centre, span] = [game.stage.player?.pose, CELLS_ACROSS * CELL];
    const [across, down] = [offsetX / canvas.clientWidth - 0.5, offsetY / canvas.clientHeight - 0.5];
    if (centre) game.orders.moveTo({ x: centre.x + across * span, y: centre.y + down * span });
  });
  const { zones } = game.stage;
  const toggle = () => {
    zones.isShown = !zones.isShown;
  };
  game.menu.push({ name: "Zones", key: "Z", toggle, isOn: () => zones.isShown });
  return element("section", { id: "minimap", className: "frame" }, canvas, place, cluster);
}

/** @type {(context: CanvasRenderingContext2D, game: Game, centre: Point, sheetAt: (left: number, top: number) => ImageBitmap) => void} */
function drawMap(context, { stage, view }, centre, sheetAt) {
  const [left, top] = [centre.x / CELL - CELLS_ACROSS / 2, centre.y / CELL - CELLS_ACROSS / 2];
  const bounds = { left, top, right: left + CELLS_ACROSS, bottom: top + CELLS_ACROSS };
  context.setTransform(DOT, 0, 0, DOT, -Math.round(left * DOT), -Math.round(top * DOT));
  context.imageSmoothingEnabled = false;
  for (let y = Math.floor(top / SHEET_CELLS) * SHEET_CELLS; y < bounds.bottom; y += SHEET_CELLS) {
    for (let x = Math.floor(left / SHEET_CELLS) * SHEET_CELLS; x < bounds.right; x += SHEET_CELLS) {
      context.drawImage(sheetAt(x, y), x, y);
    }
  }
  context.fillStyle = "#b48cff";
  for (const { area } of view.space?.portals ?? []) if (area) context.fillRect(area.x, area.y, area.width, area.height);
  for (const { x, y, side, node } of stage.zones.within(view.spaceKey, bounds)) {
    context.fillStyle = css(colourOfNode(node), 0.4);
    context.fillRect(x + 0.25, y + 0.25, side - 0.5, side - 0.5);
  }
  for (const { kind, pose, entity } of stage.actors.values()) {
    if (!MARKS[kind] || entity.isDead) continue;
    const mark = kind === ArchetypeKind.MONSTER ? MONSTER_MARKS[view.standing(entity)] : MARKS[kind];
    context.fillStyle = stage.isCompanion(entity) ? "#3cf060" : mark;
    context.fillRect(pose.x / CELL - 0.75, pose.y / CELL - 0.75, 1.5, 1.5);
  }
  context.translate(centre.x / CELL, centre.y / CELL);
  Object.assign(context, { strokeStyle: "#fff", fillStyle: "#fff", lineWidth: 0.5 });
  const reach = (view.space?.viewRangeCells ?? 0) + 0.5;
  if (stage.zones.isShown) context.strokeRect(-reach, -reach, 2 * reach, 2 * reach);
  const arrow = new Path2D("M3 0L-2 2.2L-1 0L-2 -2.2Z");
  context.rotate(((stage.player?.pose.facing ?? 0) * Math.PI) / 180);
  Object.assign(context, { strokeStyle: "#1d1630", lineWidth: 1 });
  context.stroke(arrow);
  context.fill(arrow);
}

/** @type {(land: Land, left: number, top: number) => Pixels} */
function paintSheet(land, left, top) {
  const art = new Pixels({ left, top, width: SHEET_CELLS, height: SHEET_CELLS });
  for (let y = top; y < top + SHEET_CELLS; y++) {
    for (let x = left; x < left + SHEET_CELLS; x++) {
      const kind = /** @type {keyof typeof GROUND} */ (land.kindAt(x, y));
      const indoors = kind === Kind.FLOOR ? 0x77758e : 0x17132a;
      art.dot(x, y, kind < Kind.TREE && land.safeAreaAt(x, y) ? 0xe0d2b0 : land.isIndoors ? indoors : GROUND[kind]);
    }
  }
  return art;
}
