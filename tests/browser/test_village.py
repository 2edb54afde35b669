"""What a world's scripts bring: dialogue, quests, shops, a boss, and a reload of it all."""

from playwright.sync_api import expect

from harness import PHONE, BrowserTest, Player

ELDER = "<u>Elder</u>"
GREETING = "<img src=x>Good day."
QUEST = "<s>The rat</s>"
TROPHY = "<b>Trophy</b>"


class Village(BrowserTest):
    overlay = "village"

    def arrive(self, **options: object) -> Player:
        ada = self.enter("Ada", **options)
        expect(ada["#chat .notice"]).to_have_text("<img src=x>Mind the rat.")
        expect(ada["#bag .gold"]).to_have_text("25")
        return ada

    def open_shop(self, ada: Player) -> None:
        ada.click(ada.sees("Odo"))
        ada.press("Show me your wares.")
        expect(ada["#shop h2"]).to_have_text("<i>Stall</i>")
        expect(ada["#dialogue"]).to_be_hidden()

    def test_dialogue_a_quest_and_a_boss(self) -> None:
        ada = self.arrive()
        ada.click(ada.sees(ELDER))
        expect(ada["#dialogue .words"]).to_have_text(GREETING)
        expect(ada["#dialogue h2"]).to_have_text(f"{ELDER}<i>The wise</i>")
        ada.press("<b>Any news?</b>")
        expect(ada["#dialogue .words"]).to_have_text("None at all.")
        expect(ada["#dialogue .answers button"]).to_be_enabled()
        ada.page.keyboard.press("1")
        expect(ada["#dialogue .words"]).to_have_text(GREETING)
        expect(ada["#hud :is(img, u, s)"]).to_have_count(0)
        ada.press(QUEST)
        ada.press("I will do it.")
        expect(ada["#dialogue"]).to_be_hidden()
        expect(ada["#tracker .goal b"]).to_have_text(["0/1", "0/1"])

        ada.click(ada.sees("Rat"))
        expect(ada["#tracker .goal b"]).to_have_text(["1/1", "0/1"])
        ada.click(ada.sees(TROPHY))
        expect(ada["#tracker h3"]).to_have_text(f"{QUEST}Ready")
        ada["#tracker button"].click()
        expect(ada["#quests article p"]).to_have_text("Kill it, and bring proof.")
        ada.press("Close", "#quests")
        ada.click(ada.sees(ELDER))
        ada.press(f"{QUEST} (complete)")
        ada.press("Take the reward.")
        expect(ada["#bag .gold"]).to_have_text("125")
        expect(ada["#tracker"]).to_be_hidden()
        expect(ada["#chat .notice"].last).to_have_text(f"Quest complete: {QUEST}")

        ada.page.keyboard.press("e")
        expect(ada["#dialogue"]).to_be_visible()
        ada.page.keyboard.down("a")
        expect(ada["#dialogue"]).to_be_hidden()
        ada.page.keyboard.up("a")
        ada.sees("Ogre")
        ada.page.keyboard.press("Space")
        expect(ada["#target h2"]).to_have_text("OgreEnraged")

    def test_a_shop_on_a_phone(self) -> None:
        ada = self.arrive(**PHONE)
        self.open_shop(ada)
        expect(ada["#shop"]).to_be_in_viewport(ratio=1)
        ada.press("More")
        ada.press("More")
        expect(ada["#shop .primary"]).to_have_text("Too little gold")
        expect(ada["#shop .primary"]).to_be_disabled()
        ada.press("Fewer")
        ada.press("Buy for 20")
        expect(ada["#shop .ware small"]).to_have_text("You have 2")
        ada.press("Sell")
        ada.press("Sell for 4")
        expect(ada["#shop .gold"]).to_have_text("9")
        ada.press("Close", "#shop")

        # Its script sends a dialogue and a shop of the wrong shape.
        ada.press("Bag")
        ada.press("Whistle")
        ada.press("Use")
        expect(ada["#chat .notice"].last).to_have_text("It shrieks.")
        expect(ada["#bag .carried button"]).to_have_count(0)
        for panel in "#dialogue", "#shop":
            expect(ada[panel]).to_be_hidden()

    def test_a_reload(self) -> None:
        ada = self.arrive()
        self.open_shop(ada)
        ada.press("Buy for 10")
        expect(ada["#shop .gold"]).to_have_text("15")
        ada.page.evaluate("globalThis.breaks = 0; void game.client.on('reconnecting', () => breaks++)")
        # Ten cells south of the start, well inside the minimap.
        ground = "game.stage.terrain.land.kindAt(26, 26)"
        dot = """((context, {x, y}) => String(context.getImageData(176 + 4 * (26.5 - x / 256), 176 + 4 * (26.5 - y / 256), 1, 1).data))(
            document.querySelector("#minimap canvas").getContext("2d"), game.stage.player.pose)"""
        before = ada.page.evaluate(f"[{ground}, {dot}]")

        rows = ["." * 64] * 32
        rows[25:28] = ["." * 20 + "@" * 12 + "." * 32] * 3
        self.cluster.edit("maps/field.map", "\n".join(["." * 64] * 32), "\n".join(rows))
        self.cluster.edit("world.toml", '"Village"', '"Town"')
        self.cluster.edit("items.toml", '"Whistle"', '"Flute"')
        self.cluster.edit("npcs.toml", '"Odo"', '"Otto"')
        self.cluster.edit("skills.toml", '"Jab"', '"Poke"')
        self.cluster.edit("scripts/village.luau", "buy = 10", "buy = 12")
        self.cluster.reload()

        expect(ada.page).to_have_title("Town")
        ada.until(f"{ground} !== {before[0]} && {dot} !== '{before[1]}' && game.view.edition === 2n")
        expect(ada["#skills button"]).to_have_attribute("aria-label", "Poke")
        expect(ada["#bag .carried button"]).to_have_attribute("aria-label", "Flute")
        ada.page.keyboard.press("Escape")
        ada.click(ada.sees("Otto"))
        ada.press("Show me your wares.")
        expect(ada["#shop .ware bdi"]).to_have_text("Flute")
        ada.press("Buy for 12")
        expect(ada["#shop .gold"]).to_have_text("3")
        self.assertEqual(ada.page.evaluate("breaks"), 0)
