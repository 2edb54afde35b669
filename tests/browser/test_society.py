"""Two players use the demo's guilds, mail and auction house, which have no client code of their own."""

import re
import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import expect

from harness import DEMO, BrowserTest, Player

# Where no panel of the game covers them, and the players need not walk far.
NPC_CELLS = {"banker": 252, "postmaster": 254, "auctioneer": 256, "registrar": 258, "smith": 260}
SWORD = "<b>Fang</b> +3"
KIT = """
require("@tessera").on_enter(function(player)
	local sword = { item = "rusty_sword", data = { name = "<b>Fang</b>", plus = 3 }, bonus = { attack = 7 } }
	player:transact({ give = { gold = 500 }, create = if player.name == "Ada" then { sword } else nil, once = "kit" })
end)
"""


class Society(BrowserTest):
    def setUp(self) -> None:
        world = shutil.copytree(DEMO, Path(self.enterContext(tempfile.TemporaryDirectory())) / "demo")
        (world / "scripts/kit.luau").write_text(KIT)
        start = "area = { x = 250, y = 258, width = 12, height = 1 }"
        replace(world / "world.toml", r"^area = .*", start)
        for npc, x in NPC_CELLS.items():
            replace(world / "npcs.toml", rf"^({npc} = .*at = )\{{.*?\}}", rf"\1{{ x = {x}, y = 255 }}")
        self.flags = "--world", str(world)
        super().setUp()

    def test_a_guild_a_letter_and_an_auction(self) -> None:
        ada, bo = self.enter("Ada"), self.enter("Bo")
        for player in ada, bo:
            expect(player["#bag .gold"]).to_have_text("500")
        self.found_a_guild(ada, bo)
        self.mail_the_sword(ada, bo)
        self.auction_the_sword(bo, ada)

    def found_a_guild(self, ada: Player, bo: Player) -> None:
        visit(ada, "registrar", "About guilds.")
        ada.field("Name").fill("Night Owls")
        ada.field("Tag").fill("OWL")
        ada.press("Found a guild")
        expect(ada["#panel h2"]).to_have_text("Night Owls [OWL]")
        ada.field("Name").fill("Bo")
        ada.press("Invite", "#panel")
        expect(ada["#panel .status"]).to_have_text("The invitation is sent.")

        bo.open_panel("Guild")
        bo.press("Accept", "#panel")
        expect(bo["#panel h2"]).to_have_text("Night Owls [OWL]")
        bo.press("Members")
        expect(bo["#panel td:first-child"]).to_have_text(["Ada", "Bo"])
        for player in ada, bo:
            player.press("Close", "#panel")
            expect(player["#chat option"].last).to_have_text("guild")
        bo.say("/guild hello")
        expect(ada["#chat li.named"]).to_have_text("guildBohello")

    def mail_the_sword(self, sender: Player, recipient: Player) -> None:
        visit(sender, "postmaster", "Open my mailbox.")
        sender.press("Write")
        sender.field("To").fill("Nobody")
        sender.field("Subject").fill("<i>A gift</i>")
        sender.press(SWORD, "#panel")
        sender.press("Send")
        expect(sender["#panel .status"]).to_have_text("Nobody is called Nobody.")
        sender.field("To").fill("Bo")
        sender.press("Send")
        expect(sender["#panel .status"]).to_have_text("Your letter to Bo is sent.")
        expect(sender["#bag .carried button"]).to_have_count(0)
        sender.press("Close", "#panel")

        visit(recipient, "postmaster", "Open my mailbox.")
        recipient.press("Read")
        expect(recipient["#panel h3"].first).to_have_text("<i>A gift</i>")
        recipient.press("Take all")
        expect(recipient["#bag .carried button"]).to_have_attribute("aria-label", SWORD)
        recipient.press("Close", "#panel")

    def auction_the_sword(self, seller: Player, buyer: Player) -> None:
        visit(seller, "auctioneer", "Show me the auctions.")
        seller.press("Sell", "#panel")
        seller.press(SWORD, "#panel")
        seller.field("Starting price").fill("50")
        seller.field("Buy-out").fill("120")
        seller.press("List it")
        expect(seller["#panel .status"]).to_have_text("Your lot is listed.")
        seller.press("Close", "#panel")

        visit(buyer, "auctioneer", "Show me the auctions.")
        expect(buyer["#panel .item bdi"]).to_have_text([SWORD, "Rusty sword", "+7 attack"])
        buyer.press("Buy", "#panel table")
        buyer.press("Yes")
        expect(buyer["#bag .carried button"]).to_have_attribute("aria-label", SWORD)
        # Less the guild's fee, the postage and the price.
        expect(buyer["#bag .gold"]).to_have_text(str(500 - 100 - 1 - 120))

        visit(seller, "postmaster", "Open my mailbox.")
        seller["#panel tr"].filter(has_text="The auction house").get_by_role("button").click()
        seller.press("Take all")
        # Less the fee for the listing.
        expect(seller["#bag .gold"]).to_have_text(str(500 - 2 + 120))


def replace(path: Path, pattern: str, text: str) -> None:
    changed, count = re.subn(pattern, text, path.read_text(), count=1, flags=re.MULTILINE)
    assert count == 1, f"{path} has no {pattern}"
    path.write_text(changed)


def visit(player: Player, npc: str, option: str) -> None:
    player.click(player.sees(player.until(f"game.content.archetypes.get('{npc}').name")))
    player.press(option, "#dialogue")
    expect(player["#panel"]).to_be_visible()
