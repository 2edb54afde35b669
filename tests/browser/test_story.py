"""Two players meet, fight, trade and talk across a node border, and outlast a node."""

import os
import signal

from playwright.sync_api import expect

from harness import BrowserTest, Player

MONSTER = "<img src=x>Quux"
TROPHY = "<b>Trophy</b>"
MARKUP = "<img src=x onerror=console.error(1)><script>console.error(2)</script>&amp;"


class Story(BrowserTest):
    def test_story(self) -> None:
        ada, sky = self.enter("Ada"), self.enter("하늘")
        sky.walk_to(31, 18)
        ada.sees("하늘", (31, 18))
        sky.sees("Ada", (26, 16))

        self.cross_the_border(ada)
        sky.sees("Ada", (37, 16))
        self.hunt(ada)
        ada.walk_to(37, 16)
        self.trade(ada, sky)
        self.chat_in_korean(sky, ada)
        ada.say(MARKUP)
        sky.hears("Ada", MARKUP)
        self.outlast_the_node(ada, sky)
        for player in ada, sky:
            expect(player["#hud :is(img, script)"]).to_have_count(0)
            expect(player["#chat li"].first).to_have_text("Welcome to <i>Proving ground</i>.")

    def cross_the_border(self, ada: Player) -> None:
        ada.page.keyboard.press("z")
        west, east = ada.until("""((zones) => zones.length === 2 && zones.map((zone) => zone.node))(
            [...game.stage.zones.within("field", {left: 0, top: 0, right: 64, bottom: 32})])""")
        self.assertNotEqual(west, east)
        expect(ada["#minimap .cluster b"]).to_have_text(f"node {west}")
        ada.walk_to(37, 16)
        expect(ada["#minimap .cluster b"]).to_have_text(f"node {east}")

    def hunt(self, ada: Player) -> None:
        ada.click(ada.sees(MONSTER))
        ada.click(ada.sees(TROPHY))
        ada.page.keyboard.press("i")
        expect(ada["#bag .carried button"]).to_have_attribute("aria-label", TROPHY)

    def trade(self, ada: Player, sky: Player) -> None:
        ada.click(ada.sees("하늘"))
        expect(ada["#target h2"]).to_contain_text("하늘")
        ada.press("Trade")
        expect(sky["#trade h2"]).to_have_text("Trade with Ada")
        ada.press(TROPHY, "#bag")
        expect(ada["#bag h3"]).to_have_text(TROPHY)
        ada.press("Offer")
        expect(sky["#trade .theirs button"]).to_have_attribute("aria-label", TROPHY)
        sky.press("Accept")
        expect(ada["#trade .theirs .agreed"]).to_be_visible()
        ada.press("Accept")
        expect(ada["#bag .carried button"]).to_have_count(0)
        sky.press(TROPHY, "#bag")
        sky.press("Wear")
        expect(sky["#bag .stats"]).to_contain_text("Defence 7")
        for player in ada, sky:
            expect(player["#trade"]).to_be_hidden()
            player.press("Close", "#bag")

    def chat_in_korean(self, speaker: Player, hearer: Player) -> None:
        """The Enter that ends the last syllable is the input method's, and must not send the line."""
        speaker.page.keyboard.press("Enter")
        for steps in ["ㅇ", "아", "안"], ["ㄴ", "녀", "녕"]:
            for text in steps:
                speaker.devtools.send("Input.imeSetComposition", {"text": text, "selectionStart": 1, "selectionEnd": 1})
            speaker.devtools.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "code": "Enter"})
            speaker.devtools.send("Input.insertText", {"text": steps[-1]})
        expect(speaker["#chat input"].last).to_have_value("안녕")
        speaker.page.keyboard.press("Enter")
        hearer.hears("하늘", "안녕")
        expect(hearer["#chat .from"]).to_have_count(1)

    def outlast_the_node(self, ada: Player, sky: Player) -> None:
        doomed = ada.until("String(game.view.node)")
        (pid,) = (node["pid"] for node in self.cluster.nodes("zone-node") if node["id"] == f"zone-node-{doomed}")
        os.kill(pid, signal.SIGKILL)
        for player in ada, sky:
            player.until(f"game.view.node !== {doomed}n && game.view.isComplete")
        ada.walk_to(34, 14)
        sky.sees("Ada", (34, 14))
        ada.say("still here")
        sky.hears("Ada", "still here")
        expect(sky["#bag .worn button"]).to_have_attribute("aria-label", TROPHY)
