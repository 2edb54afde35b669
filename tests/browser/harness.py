"""A real cluster, and players who use it through Chromium. `TESSERA` names the binary."""

import json
import os
import shutil
import subprocess
import tempfile
import time
import unittest
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, ConsoleMessage, Locator, expect, sync_playwright

# Only a hang takes this long, however busy the machine is.
PATIENCE_MS = 60_000
HERE = Path(__file__).parent
DEMO = HERE.parents[1] / "worlds/demo"
# In the flags of `running_cluster`, it stands for the folder of the world.
WORLD = "<world>"
PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}


class Cluster:
    """`tessera dev`, on ports that the OS picks."""

    def __init__(self, folder: Path, *flags: str) -> None:
        self.binary = os.environ["TESSERA"]
        command = [self.binary, "dev", "--port", "0", "--data", str(folder / "data"), *flags]
        self.world = folder / "world"
        self.log = folder / "dev.log"
        with self.log.open("w") as log:
            self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True)
        ready = self.process.stdout.readline().split()
        if ready[:1] != ["ready"]:
            self.stop()
            raise RuntimeError(f"the cluster did not start:\n{self.log.read_text()}")
        self.addresses = dict(field.split("=", 1) for field in ready if "=" in field)

    def nodes(self, role: str) -> list[dict[str, Any]]:
        command = [self.binary, "status", "--json", "--admin", self.addresses["admin"]]
        return [node for node in json.loads(subprocess.check_output(command))["nodes"] if node["role"] == role]

    def edit(self, path: str, old: str, new: str) -> None:
        text = (self.world / path).read_text()
        assert old in text, f"{path} has no {old}"
        (self.world / path).write_text(text.replace(old, new))

    def reload(self) -> None:
        command = [self.binary, "reload", str(self.world), "--admin", self.addresses["admin"]]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, timeout=PATIENCE_MS / 1000)

    def stop(self) -> None:
        self.process.terminate()
        self.process.communicate(timeout=PATIENCE_MS / 1000)


@contextmanager
def running_cluster(*flags: str, overlay: str = "", files: dict[str, bytes] | None = None) -> Iterator[Cluster]:
    """On the tests' own world, unless the flags say otherwise. An overlay is a folder that adds scripts to it.

    `files` are added last, by their paths within the world.
    """
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        world = shutil.copytree(HERE / "world", folder / "world")
        if overlay:
            shutil.copytree(HERE / overlay, world, dirs_exist_ok=True)
            shutil.copytree(DEMO / "scripts/lib", world / "scripts/lib")
        (world / "maps").mkdir()
        (world / "maps/field.map").write_text("type octile\nheight 32\nwidth 64\nmap\n" + ("." * 64 + "\n") * 32)
        for path, data in (files or {}).items():
            (world / path).parent.mkdir(exist_ok=True)
            (world / path).write_bytes(data)
        cluster = Cluster(folder, *(str(world) if flag == WORLD else flag for flag in flags or ("--world", WORLD)))
        try:
            yield cluster
        finally:
            cluster.stop()


@contextmanager
def chromium() -> Iterator[Browser]:
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium") or "chromium")


class Player:
    """One page. It acts only through the pointer and the keys, and reads the page's `game` to know where to point."""

    def __init__(self, browser: Browser, **options: Any) -> None:
        self.page = browser.new_context(**{"viewport": {"width": 900, "height": 560}, **options}).new_page()
        self.page.set_default_timeout(PATIENCE_MS)
        self.devtools = self.page.context.new_cdp_session(self.page)
        self.has_touch = options.get("has_touch", False)
        self.errors: list[str] = []
        self.page.on("console", self._hear)
        self.page.on("pageerror", lambda error: self.errors.append(str(error.stack)))

    def _hear(self, message: ConsoleMessage) -> None:
        if message.type == "error":
            self.errors.append(message.text)

    def __getitem__(self, selector: str) -> Locator:
        return self.page.locator(selector)

    def until(self, expression: str) -> Any:
        """Gives its first true value. The page's policy forbids the `eval` that `wait_for_function` needs."""
        deadline = time.monotonic() + PATIENCE_MS / 1000
        while time.monotonic() < deadline:
            if value := self.page.evaluate(f"globalThis.game && ({expression})"):
                return value
            self.page.wait_for_timeout(50)
        raise AssertionError(f"gave up waiting until {expression}; the console has {self.errors}")

    def press(self, name: str, within: str = "body") -> None:
        button = self[within].get_by_role("button", name=name, exact=True)
        (button.tap if self.has_touch else button.click)()

    def open_panel(self, label: str) -> None:
        self.press("More")
        self.press(label, "#more")

    def field(self, label: str) -> Locator:
        return self["#panel"].get_by_label(label, exact=True)

    def sees(self, name: str, cell: tuple[int, int] | None = None) -> dict[str, float]:
        """Waits until it is drawn at rest, in that cell if one is given. Gives where, in pixels of art."""
        place = f"it.pose.x >> 8 === {cell[0]} && it.pose.y >> 8 === {cell[1]}" if cell else "true"
        return self.until(f"""game.stage.shown
            .filter((it) => it.name === {json.dumps(name)} && it.leftMs === undefined && {place})
            .filter((it) => it.pose.x === it.entity.motion.end.x && it.pose.y === it.entity.motion.end.y)
            .map((it) => ({{x: it.x, y: it.y - it.height / 2}}))[0]""")

    def click(self, point: dict[str, float]) -> None:
        self.sees(self.until("game.view.player?.name"))
        on_device = self.page.evaluate("(point) => game.stage.camera.toDevice(point)", point)
        density = self.page.evaluate("devicePixelRatio")
        press = self.page.touchscreen.tap if self.has_touch else self.page.mouse.click
        press(on_device["x"] / density, on_device["y"] / density)

    def walk_to(self, x: int, y: int) -> None:
        self.click({"x": x * 16 + 8, "y": y * 16 + 8})
        self.until(f"game.view.player.motion.end.x >> 8 === {x} && game.view.player.motion.end.y >> 8 === {y}")
        self.sees(self.until("game.view.player.name"), (x, y))

    def say(self, text: str) -> None:
        self.page.keyboard.press("Enter")
        self.page.keyboard.insert_text(text)
        self.page.keyboard.press("Enter")

    def hears(self, speaker: str, text: str) -> None:
        """Waits until this is the last thing that was said."""
        expect(self["#chat .from"].last).to_have_text(speaker)
        expect(self["#chat .from + .text"].last).to_have_text(text)


class BrowserTest(unittest.TestCase):
    """Each test has a fresh cluster, and fails on any error in a console."""

    flags: tuple[str, ...] = ()
    overlay = ""
    files: dict[str, bytes] | None = None

    def setUp(self) -> None:
        self.cluster = self.enterContext(running_cluster(*self.flags, overlay=self.overlay, files=self.files))
        self.browser = self.enterContext(chromium())

    def open(self, query: str = "", **options: Any) -> Player:
        player = Player(self.browser, **options)
        self.addCleanup(lambda: self.assertEqual(player.errors, []))
        player.page.goto(f"{self.cluster.addresses['web']}/{query}")
        return player

    def enter(self, name: str, **options: Any) -> Player:
        player = self.open(f"?name={name}", **options)
        player.sees(name)
        return player
