"""Measures the game's frames among bots: `TESSERA=target/release/tessera python3 frame_time.py`.

It measures twice: with the game's own art, and with a Tiled map and sprite sheets.
"""

import subprocess

from harness import WORLD, Player, chromium, running_cluster
from painting import CLEAR, Colour, png, tile_layer, tiled_map

BOTS = 220
VIEW_CAP = 200
SECONDS = 10
# Of the square in which the bots roam. Its first cell is MARGIN cells into the Tiled map, which fills the screen.
SIDE = 22
MARGIN = 20
TILE = 32
SCREEN = {"width": 1280, "height": 800}

# Reading a pixel back makes the canvas draw at once, so the second figure has the rasterising too.
MEASURE = """async (seconds) => {
    const sample = async (finish) => {
        const frames = [];
        game.drawFrame = () => {
            const start = performance.now();
            Object.getPrototypeOf(game).drawFrame.call(game);
            finish();
            frames.push({ms: performance.now() - start, shown: game.stage.shown.length});
        };
        await new Promise((resolve) => setTimeout(resolve, seconds * 1000));
        const at = (key, share) => frames.map((it) => it[key]).sort((a, b) => a - b)[Math.floor(frames.length * share)];
        return `${(frames.length / seconds).toFixed(1)} frames/s, ${at("shown", 0.5)} on screen, ` +
            `p50 ${at("ms", 0.5).toFixed(1)} ms, p99 ${at("ms", 0.99).toFixed(1)} ms`;
    };
    const script = await sample(() => {});
    return `script: ${script}\\nwith rasterising: ${await sample(() => game.stage.camera.context.getImageData(0, 0, 1, 1))}`;
}"""


def tiles_pixel(x: int, y: int) -> Colour:
    """Four opaque tiles, and four that are half clear."""
    is_clear = x >= 4 * TILE and (x // 4 + y // 4) % 2 == 0
    return CLEAR if is_clear else (40 + x // TILE * 20, 120 + x * y % 50, 70 + y * 2, 255)


def sheet_pixel(x: int, y: int) -> Colour:
    """Ovals, in frames of 32 by 48."""
    is_inside = ((x % 32 - 16) / 13) ** 2 + ((y % 48 - 26) / 22) ** 2 < 1
    return (200 + x % 50, y, x * 2, 255) if is_inside else CLEAR


def tiled_world() -> dict[str, bytes]:
    """Four layers. A quarter of the ground is animated, and a translucent layer lies above the characters."""
    side = SIDE + 2 * MARGIN
    roamed = range(MARGIN, MARGIN + SIDE)
    frames = "".join(f'<frame tileid="{tile}" duration="150"/>' for tile in range(4))
    tiles = f"""<tileset firstgid="1" name="t" tilewidth="{TILE}" tileheight="{TILE}" tilecount="8" columns="8">
        <image source="tiles.png" width="{8 * TILE}" height="{TILE}"/><tile id="0"><animation>{frames}</animation></tile>
        </tileset>"""
    layers = (
        tile_layer("Ground", side, lambda x, y: 1 + (x + 2 * y) % 4),
        tile_layer("Details", side, lambda x, y: (5 | x % 8 << 29) * ((x + y) % 3 == 0), 'tintcolor="#ffe0c0"'),
        tile_layer("Walls", side, lambda x, y: 0 if x in roamed and y in roamed else 6),
        tile_layer("Above", side, lambda x, y: 7 * (x * y % 5 == 1), 'opacity="0.8"'),
    )
    return {
        "world.toml": b'bodies = "passable"\n[spaces.field]\nmap = "maps/town.tmx"\nview_range = 24',
        "classes.toml": b'fighter = { sprite = { image = "hero.png", width = 32, height = 48 } }',
        "spawners.toml": b"",
        "maps/town.tmx": tiled_map(side, TILE, tiles, *layers),
        "maps/tiles.png": png(8 * TILE, TILE, tiles_pixel),
        "assets/hero.png": png(4 * 32, 4 * 48, sheet_pixel),
    }


def measure(title: str, middle: int, is_ready: str, files: dict[str, bytes]) -> None:
    with running_cluster("--world", WORLD, "--zone-nodes", "1", files=files) as cluster, chromium() as browser:
        player = Player(browser, viewport=SCREEN)
        player.page.goto(f"{cluster.addresses['web']}/?name=Ada")
        player.sees("Ada")
        player.page.evaluate(f"game.orders.moveTo({{x: {middle * 256}, y: {middle * 256}}})")
        crowd = "--gateway", cluster.addresses["game"], "--count", str(BOTS), "--seconds", str(2 * SECONDS + 15)
        with subprocess.Popen([cluster.binary, "bots", *crowd], stdout=subprocess.DEVNULL):
            player.until(f"game.view.entities.size > {VIEW_CAP} && {is_ready}")
            player.page.wait_for_timeout(5000)
            print(title, player.page.evaluate(MEASURE, SECONDS), sep="\n")


def main() -> None:
    field = f"type octile\nheight {SIDE}\nwidth {SIDE}\nmap\n" + ("." * SIDE + "\n") * SIDE
    world = tiled_world()
    plain = {**world, "classes.toml": b"fighter = {}", "maps/field.map": field.encode()}
    plain["world.toml"] = world["world.toml"].replace(b"town.tmx", b"field.map")
    measure("The game's own art", SIDE // 2, "true", files=plain)
    has_art = "game.stage.scenery && game.stage.shown.every((it) => it.hasSheet)"
    measure("A Tiled map and sprite sheets", MARGIN + SIDE // 2, has_art, files=world)


if __name__ == "__main__":
    main()
