"""Takes the manual's pictures of the game: `TESSERA=target/release/tessera python3 screenshots.py`."""

import os
import re
import subprocess
import tempfile
from pathlib import Path

from playwright.sync_api import Browser

from harness import DEMO, HERE, Cluster, Player, chromium, running_cluster

IMAGES = HERE.parents[1] / "docs/images"
OTHERS = [
    ("Mira", "cleric", 262, 269),
    ("하늘", "mage", 270, 270),
    ("Rui", "rogue", 273, 267),
    ("Freya", "ranger", 259, 274),
    ("Tomas", "warrior", 257, 268),
]

# The others play from the same page, by the client library.
JOIN = """async ([name, kind, x, y]) => {
    const { Client, centreOf } = await import("/client/index.js");
    const client = await Client.connect(`ws://${location.host}/ws`);
    await client.logInAsGuest(name);
    await client.enterWorld(await client.createCharacter({ name, class: kind }));
    await client.moveTo(centreOf({ x, y }));
    (globalThis.others ??= {})[name] = client;
}"""


def enter(browser: Browser, cluster: Cluster, width: int, height: int) -> Player:
    ada = Player(browser, viewport={"width": width, "height": height})
    ada.page.goto(f"{cluster.addresses['web']}/?name=Ada")
    ada.sees("Ada")
    return ada


def go(ada: Player, x: int, y: int) -> None:
    ada.page.evaluate(f"game.orders.moveTo({{x: {x * 256 + 128}, y: {y * 256 + 128}}})")
    ada.sees("Ada", (x, y))


def town(browser: Browser) -> None:
    with running_cluster("--world", str(DEMO), "--zone-nodes", "1") as cluster:
        ada = enter(browser, cluster, 1440, 900)
        go(ada, 249, 250)
        ada.click(ada.sees("Sergeant Osric"))
        ada.press("Teach me.")
        ada["#panel"].get_by_role("button", name=re.compile("^Learn")).first.click()
        ada.until("game.view.skills.includes('call_hound')")
        ada.page.keyboard.press("Escape")
        for other in OTHERS:
            ada.page.evaluate(JOIN, other)
        ada.page.evaluate("game.client.useSkill('call_hound')")
        ada.sees("Hound")
        go(ada, 260, 271)
        go(ada, 266, 271)
        ada.sees("Hound")
        ada.page.evaluate("others.Rui.say('Copper! Over here!')")
        ada.page.evaluate("others['하늘'].say('안녕하세요! 같이 사냥해요')")
        ada.hears("하늘", "안녕하세요! 같이 사냥해요")
        ada.click(ada.sees("Mira"))
        ada.page.screenshot(path=IMAGES / "game.png")


def starter(browser: Browser) -> None:
    with tempfile.TemporaryDirectory() as folder:
        world = Path(folder) / "farm"
        subprocess.run([os.environ["TESSERA"], "new", world], check=True, stdout=subprocess.DEVNULL)
        with running_cluster("--world", str(world)) as cluster:
            ada = enter(browser, cluster, 1280, 800)
            go(ada, 21, 13)
            ada.page.screenshot(path=IMAGES / "starter.png")


if __name__ == "__main__":
    with chromium() as browser:
        town(browser)
        starter(browser)
