"""A world's own art and texts, pixel by pixel, and through saves."""

import json

from harness import WORLD, BrowserTest, Player
from painting import CLEAR, Colour, png, tile_layer, tiled_map

SAND, RED, GREEN, BLUE = (200, 180, 100, 255), (255, 0, 0, 255), (0, 255, 0, 255), (0, 0, 255, 255)
WHITE, PINK = (255, 255, 255, 255), (255, 0, 255, 255)
ACROSS, DOWN, DIAGONAL = 1 << 31, 1 << 30, 1 << 29
TILE = 32
SIDE = 16


def tiles(ground: Colour) -> bytes:
    """The ground; four quarters; white with a hole of the transparent colour; and red and blue, which alternate."""

    def colour_at(x: int, y: int) -> Colour:
        quarter = x % TILE // 16 + y // 16 * 2
        return [ground, [RED, GREEN, BLUE, CLEAR][quarter], PINK if quarter == 3 else WHITE, RED, BLUE][x // TILE]

    return png(5 * TILE, TILE, colour_at)


def layer(name: str, cells: dict[tuple[int, int], int], attributes: str = "") -> str:
    return tile_layer(name, SIDE, lambda x, y: cells.get((x, y), 0), attributes)


def sheet(colour: Colour) -> bytes:
    """Its rows face down, left, right and up. The one that faces right is blue."""
    return png(TILE, 4 * TILE, lambda _, y: BLUE if y // TILE == 2 else colour)


MAP = tiled_map(
    SIDE,
    TILE,
    """<tileset firstgid="1" name="tiles" tilewidth="32" tileheight="32" tilecount="5" columns="5">
      <image source="tiles.png" trans="ff00ff" width="160" height="32"/>
      <tile id="3"><animation><frame tileid="3" duration="300"/><frame tileid="4" duration="300"/></animation></tile>
    </tileset>
    <tileset firstgid="6" name="large" tilewidth="64" tileheight="64" tilecount="1" columns="1">
      <image source="large.png" width="64" height="64"/>
    </tileset>""",
    tile_layer("Ground", SIDE, lambda x, y: 1),
    layer("Things", {(2, 4): 2, (3, 4): 2 | ACROSS, (4, 4): 2 | DOWN, (5, 4): 2 | DIAGONAL, (6, 4): 4, (7, 12): 6}),
    layer("Mist", {(2, 6): 3}, 'opacity="0.5" tintcolor="#00ff00" offsetx="32"'),
    '<objectgroup name="Things"><object id="1" gid="2" x="320" y="128" width="64" height="64" rotation="90"/></objectgroup>',
    '<imagelayer name="Mural" offsetx="384" offsety="320"><image source="large.png" width="64" height="64"/></imagelayer>',
    layer("Above", {(8, 8): 3}),
)


class Art(BrowserTest):
    flags = "--world", WORLD, "--watch", "--zone-nodes", "1"

    def setUp(self) -> None:
        self.files = {
            "world.toml": b'start.area = { x = 8, y = 8 }\n[spaces.field]\nmap = "maps/desert.tmx"\ncollision = "none"',
            "classes.toml": b'fighter = { speed = 8, sprite = { image = "hero.png", width = 32 } }',
            "spawners.toml": b"",
            "items.toml": b'trophy = {}\ngold = { icon = "coin.png" }',
            "npcs.toml": b'smith = { name = "Smith", at = { x = 4, y = 10 } }\ncook = { name = "Cook", at = { x = 4, y = 8 } }',
            "texts/pt.toml": b'npcs = { smith.name = "Ferreiro", cook.name = "Cozinheiro" }',
            "texts/pt-BR.toml": b'npcs.cook.name = "Mestre-cuca"',
            "maps/desert.tmx": MAP,
            "maps/tiles.png": tiles(SAND),
            "maps/large.png": png(64, 64, lambda x, y: GREEN),
            "assets/hero.png": sheet(RED),
            "assets/coin.png": png(8, 8, lambda x, y: GREEN),
        }
        super().setUp()

    def shows(self, player: Player, x: float, y: float, colour: Colour) -> None:
        """Waits until that point, in cells, has the colour. Blending may round either way."""
        player.until(f"""[game.stage.camera.toDevice({{x: {x * 16}, y: {y * 16}}})].every((at) =>
            game.stage.camera.context.getImageData(at.x, at.y, 1, 1).data
                .every((part, index) => Math.abs(part - {json.dumps(colour)}[index]) <= 1))""")

    def shows_gold(self, player: Player, colour: Colour) -> None:
        icon = "document.querySelector('#bag .purse canvas')"
        player.until(f"{icon}.getContext('2d').getImageData(0, 0, 1, 1).data.join() === {json.dumps(colour)}.join()")

    def test_a_tiled_map_and_sprites_are_drawn_and_follow_saves(self) -> None:
        ada = self.enter("Ada")
        flipped = {2: (RED, GREEN, BLUE), 3: (GREEN, RED, SAND), 4: (BLUE, SAND, RED), 5: (RED, BLUE, GREEN)}
        for x, (top_left, top_right, bottom_left) in flipped.items():
            # These two are neighbouring pixels, so any smoothing would show.
            self.shows(ada, x + 15 / 32, 4, top_left)
            self.shows(ada, x + 16 / 32, 4, top_right)
            self.shows(ada, x, 4.75, bottom_left)
        for colour in (RED, BLUE, RED):
            self.shows(ada, 6.5, 4.5, colour)
        self.shows(ada, 3.25, 6.25, (100, 218, 50, 255))
        self.shows(ada, 3.75, 6.75, SAND)
        # The large tile reaches from its cell into the next chunk.
        self.shows(ada, 8.5, 11.5, GREEN)
        self.shows(ada, 11.5, 4.5, RED)
        self.shows(ada, 13.5, 11.5, GREEN)
        # Ada shows only through the hole in the layer above her.
        self.shows(ada, 8.25, 8.75, WHITE)
        self.shows(ada, 8.75, 8.75, RED)
        self.shows_gold(ada, GREEN)

        ada.page.evaluate("globalThis.isSamePage = true")
        world = self.cluster.world
        (world / "maps/tiles.png").write_bytes(tiles(BLUE))
        (world / "assets/hero.png").write_bytes(sheet(GREEN))
        (world / "assets/coin.png").write_bytes(png(8, 8, lambda x, y: RED))
        self.shows(ada, 1.5, 5.5, BLUE)
        self.shows(ada, 8.75, 8.75, GREEN)
        self.shows_gold(ada, RED)
        (world / "maps/tiles.png").write_bytes(tiles(SAND))
        ada.walk_to(10, 8)
        self.shows(ada, 1.5, 5.5, SAND)
        self.shows(ada, 10.5, 8.75, BLUE)

        # The server reads only an image's header, so these get as far as the browser.
        for path in ("maps/tiles.png", "assets/hero.png"):
            (world / path).write_bytes((world / path).read_bytes()[:45])
        ada.until("!game.stage.scenery && !game.stage.player.hasSheet && isSamePage")
        ada.until("""[game.stage.camera.toDevice({x: 24, y: 88})]
            .map((at) => game.stage.camera.context.getImageData(at.x, at.y, 1, 1).data)
            .every(([red, green, blue]) => green > red && green > blue)""")

    def test_the_language_is_the_browsers_unless_another_was_chosen(self) -> None:
        ada = self.enter("Ada", locale="pt-BR")
        ada.sees("Mestre-cuca")
        ada.sees("Ferreiro")
        ada.page.evaluate("import('/game/art/language.js').then((it) => it.chooseLanguage(game.client, it.ORIGINAL))")
        ada.sees("Cook")
        ada.page.reload()
        ada.sees("Smith")
