// From an empty page to a character in the world.

import { ArchetypeKind, Client, ClientError, Refused } from "../../client/index.js";
import { applyLanguage } from "../art/language.js";
import { portrait } from "../art/pictures.js";
import { explain } from "../explain.js";
import { holdMessages } from "../messages.js";
import { button, element, fill, form } from "./dom.js";

/**
 * @import { Content } from "../../client/index.js"
 * @import { Character } from "../../client/protocol.js"
 * @import { Game } from "../game.js"
 */

/** As long as a resume token is good by default. */
const RESUME_TIMEOUT_MS = 600_000;

export class Lobby {
  #onEntered;
  #body = element("fieldset", "");
  #name = element("input", { autocomplete: "username", required: true });
  #status = element("p", { className: "status", role: "status" });
  /** @type {Client | undefined} */
  #client;
  /** @type {(game: Game) => void} */
  #deliver = () => {};

  /** @param {(client: Client) => Game} onEntered */
  constructor(onEntered) {
    this.#onEntered = onEntered;
    const title = element("h1", "", element("img", { src: "game/icon.svg", alt: "" }), "Tessera");
    this.node = element("main", { id: "lobby" }, element("div", "frame", title, this.#body, this.#status));
  }

  showLogIn() {
    const name = this.#name;
    const password = element("input", { type: "password", autocomplete: "current-password" });
    /** @param {(client: Client) => Promise<Character[]>} logIn */
    const submit = (logIn) =>
      this.#work(async () => {
        const client = await this.#connect();
        const characters = await logIn(client);
        this.#showCharacters(client, await client.fetchContent(), characters, name.value.trim());
      });
    const asGuest = () => submit((client) => client.logInAsGuest(name.value.trim()));
    const asMember = () => submit((client) => client.logInWithPassword(name.value.trim(), password.value));
    const register = () => submit((client) => client.register(name.value.trim(), password.value));
    const account = element(
      "details",
      "",
      element("summary", "", "Use an account"),
      form(
        asMember,
        element("label", "", "Password", password),
        element("div", "actions", element("button", "", "Log in"), button("", register, "Register")),
      ),
    );
    fill(
      this.#body,
      form(asGuest, element("label", "", "Name", name), element("button", "primary", "Play as a guest")),
      account,
    );
    name.focus();
  }

  /**
   * @param {string} name
   * @param {string} classKey For a character that is yet to be made. Empty is the world's default.
   */
  enterAsGuest(name, classKey) {
    this.#name.value = name;
    this.showLogIn();
    return this.#work(async () => {
      const client = await this.#connect();
      const characters = await client.logInAsGuest(name);
      if (characters.length === 0 && classKey) await client.createCharacter({ name, class: classKey });
      await this.#enter(client, 0n);
    });
  }

  /** @type {(client: Client, content: Content, characters: Character[], account: string) => void} */
  #showCharacters(client, content, characters, account) {
    const name = element("input", { value: characters.length === 0 ? account : "", required: true });
    const classes = content.manifest.archetypes.filter(({ kind }) => kind === ArchetypeKind.PLAYER);
    /** @type {(key: string, owner: string) => HTMLElement} */
    const figure = (key, owner) => Object.assign(portrait(content, key, owner), { className: "figure" });
    const cards = characters.map((it) =>
      button(
        "hero",
        () => this.#work(() => this.#enter(client, it.id)),
        figure(it.class, it.name),
        element("bdi", "", it.name),
      ),
    );
    const radios = classes.map(({ key }, index) =>
      element("input", { type: "radio", name: "class", value: key, checked: index === 0 }),
    );
    const choices = element("div", "heroes");
    const showChoices = () =>
      fill(
        choices,
        ...classes.map((it, index) =>
          element(
            "label",
            { className: "hero", title: content.descriptionOf(it) },
            radios[index],
            figure(it.key, name.value.trim()),
            content.nameOf(it),
          ),
        ),
      );
    const create = () =>
      this.#work(async () => {
        const character = { name: name.value.trim(), class: radios.find((radio) => radio.checked)?.value };
        await this.#enter(client, await client.createCharacter(character));
      });
    const creation = form(
      create,
      choices,
      element("label", "", "Character's name", name),
      element("button", "primary", "Enter the world"),
    );
    name.addEventListener("input", showChoices);
    showChoices();
    const another =
      cards.length > 0 && element("details", "", element("summary", "", "Make another character"), creation);
    fill(
      this.#body,
      element("h2", "", content.worldName),
      another && element("div", "heroes", ...cards),
      another || creation,
    );
  }

  /** Each attempt to log in has a connection of its own, since the last may have ended or be logged in. */
  async #connect() {
    this.#client?.close();
    const url = new URL("ws", location.href).href.replace(/^http/, "ws");
    this.#client = await Client.connect(url, { resumeTimeoutMs: RESUME_TIMEOUT_MS });
    applyLanguage(this.#client);
    this.#deliver = holdMessages(this.#client);
    this.#client.on("queued", (place) => fill(this.#status, `You are number ${place} in the queue.`));
    return this.#client;
  }

  /** @type {(client: Client, character: bigint) => Promise<void>} */
  async #enter(client, character) {
    await client.enterWorld(character);
    this.#deliver(this.#onEntered(client));
  }

  /** @param {() => Promise<void>} step */
  async #work(step) {
    this.#body.disabled = true;
    fill(this.#status, "One moment…");
    try {
      await step();
      fill(this.#status);
    } catch (error) {
      if (!(error instanceof ClientError)) throw error;
      fill(this.#status, element("span", "bad", explain(error)));
      if (!(error instanceof Refused)) this.showLogIn();
    } finally {
      this.#body.disabled = false;
    }
  }
}
