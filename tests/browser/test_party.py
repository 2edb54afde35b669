"""Two players make a party, and enter the demo's dungeon together."""

import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import expect

from harness import DEMO, PHONE, BrowserTest, Player


class Party(BrowserTest):
    def test_a_party_of_two(self) -> None:
        ada, bo = self.enter("Ada"), self.enter("Bo", **PHONE)
        ada.press("Party")
        ada.page.get_by_label("Name to invite").fill("Nobody")
        ada.press("Invite", "#party")
        expect(ada["#toasts"]).to_contain_text("Nobody else of that name is in the world.")
        ada.press("Close", "#party")

        ada.walk_to(28, 18)
        ada.click(ada.sees("Bo"))
        ada.press("Invite", "#target")
        expect(bo["#invitations p"]).to_have_text("Ada invites you to a party.")
        bo.press("Join")
        expect(ada["#companions .name"]).to_have_text("Bo")
        expect(ada["#companions .meter"]).to_have_text("1000 / 1000")
        expect(bo["#companions .name"]).to_have_text("★Ada")

        for x in 35, 42, 49:
            ada.walk_to(x, 18)
        expect(bo["#companions small"]).to_have_text("Out of sight")
        ada.page.get_by_label("Channel").select_option(label="party")
        ada.page.keyboard.insert_text("<b>over here</b>")
        ada.page.keyboard.press("Enter")
        expect(bo["#chat li.party"]).to_have_text("Ada<b>over here</b>")

        ada.press("Party")
        ada.press("Kick Bo")
        expect(bo["#chat li"].last).to_have_text("You are no longer in a party.")
        expect(ada["#companions"]).to_be_hidden()

        bo.press("Party")
        bo.page.get_by_label("Name to invite").fill("Ada")
        bo.press("Invite", "#party")
        ada.press("Join")
        expect(ada["#party li"]).to_have_text(["★Bo", "Ada"])
        expect(bo["#party"]).to_be_in_viewport(ratio=1)
        ada.press("Leave the party")
        expect(bo["#companions"]).to_be_hidden()

    def test_a_host_waits_after_a_refusal(self) -> None:
        ada, bo = self.enter("Ada"), self.enter("Bo")
        ada.press("Party")
        ada.page.get_by_label("Name to invite").fill("Bo")
        ada.page.keyboard.press("Enter")
        bo.press("Decline")
        expect(bo["#invitations"]).to_be_hidden()
        ada.page.get_by_label("Name to invite").fill("Bo")
        ada.page.keyboard.press("Enter")
        expect(ada["#toasts"]).to_contain_text("Wait a little before you invite again.")


class Dungeon(BrowserTest):
    def setUp(self) -> None:
        """The demo without the rats that stroll by the stairs: a click that lands on one attacks it."""
        world = shutil.copytree(DEMO, Path(self.enterContext(tempfile.TemporaryDirectory())) / "demo")
        spawners = (world / "spawners.toml").read_text().splitlines(keepends=True)
        (rats,) = (line for line in spawners if line.startswith("west_streets"))
        spawners.remove(rats)
        (world / "spawners.toml").write_text("".join(spawners))
        self.flags = "--world", str(world), "--zone-nodes", "1"
        super().setUp()

    def test_a_party_has_a_copy_of_its_own(self) -> None:
        ada, bo = self.enter("Ada"), self.enter("Bo")
        ada.press("Party")
        ada.page.get_by_label("Name to invite").fill("Bo")
        ada.page.keyboard.press("Enter")
        bo.press("Join")
        expect(ada["#companions .name"]).to_have_text("Bo")
        for player in ada, bo:
            self.walk_to_the_barrow(player)
            expect(player["#minimap h2"]).to_have_text("barrow")
        ada.sees("Bo")

        operator = Player(self.browser)
        operator.page.goto(self.cluster.addresses["admin"])
        expect(operator["#instances [data-field=space]"]).to_have_text("barrow#1")
        expect(operator["#instances [data-field=players]"]).to_have_text("2 players")
        expect(operator["#totals [data-field=edition]"]).to_have_text("1")
        self.assertEqual(operator.errors, [])

    def walk_to_the_barrow(self, player: Player) -> None:
        """The minimap, 88 cells across, is too coarse to hit the stairs, so it only leads to the plaza's edge."""
        stairs = player.until("game.view.space.portals.find((it) => it.toSpace === 'barrow').area")
        x, y = stairs["x"] + 6, stairs["y"]
        here = player.until("game.stage.player.pose")
        minimap = player["#minimap canvas"]
        side = minimap.bounding_box()["width"]
        minimap.click(
            position={"x": side * (0.5 + (x - here["x"] / 256) / 88), "y": side * (0.5 + (y - here["y"] / 256) / 88)}
        )
        player.until(f"Math.hypot(game.stage.player.pose.x / 256 - {x}, game.stage.player.pose.y / 256 - {y}) < 3")
        player.click({"x": stairs["x"] * 16 + 8, "y": stairs["y"] * 16 + 8})
