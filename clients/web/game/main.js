// `/?name=Ada` enters at once as a guest, and `&class=mage` says what a new character is.

import { Game } from "./game.js";
import { showBackdrop } from "./scene/backdrop.js";
import { Camera } from "./scene/camera.js";
import { hud } from "./ui/hud.js";
import { Lobby } from "./ui/lobby.js";

const camera = new Camera(/** @type {HTMLCanvasElement} */ (document.getElementById("stage")));
const backdrop = new AbortController();
const query = new URLSearchParams(location.search);

const lobby = new Lobby((client) => {
  const game = new Game(client, camera);
  backdrop.abort();
  lobby.node.replaceWith(hud(game));
  document.title = game.content.worldName;
  client.on("content", ({ worldName }) => {
    document.title = worldName;
  });
  // For trying things in the browser's console.
  Object.assign(globalThis, { game });
  game.run();
  return game;
});
document.body.append(lobby.node);

const name = query.get("name");
if (name) {
  lobby.enterAsGuest(name, query.get("class") ?? "");
} else {
  lobby.showLogIn();
  showBackdrop(camera, backdrop.signal);
}
