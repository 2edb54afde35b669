"""The general parts: any panel that a script describes, items with attributes, and named channels."""

from playwright.sync_api import expect

from harness import PHONE, BrowserTest, Player

FANG = "<i>Fang</i> +3"


class Workshop(BrowserTest):
    overlay = "workshop"

    def arrive(self, name: str, **options: object) -> Player:
        player = self.enter(name, **options)
        expect(player["#bag .gold"]).to_have_text("25")
        return player

    def test_a_panel_keeps_what_is_typed_and_acts_once(self) -> None:
        ada = self.arrive("Ada")
        ada.open_panel("<b>Notes</b>")
        expect(ada["#panel .empty"]).to_have_text("No notes.")
        note, keys = ada.field("Note"), ada.page.keyboard
        note.click()
        keys.type("<img> wi")
        ada.page.evaluate("game.client.request('knock')")
        expect(ada["#panel h2"]).to_have_text("<s>Notes</s> 1")
        keys.type("ld")
        expect(note).to_have_value("<img> wild")
        expect(ada["#bag"]).to_be_hidden()
        expect(ada["#quests"]).to_be_hidden()
        keys.press("Enter")
        expect(ada["#panel .status"]).to_have_text("Noted.")
        expect(note).to_have_value("")
        expect(note).to_be_focused()

        note.fill("x" * 21)
        ada.press("Add")
        expect(ada["#panel .status"]).to_have_text("Note: it has 21 characters, and the limit is 20.")
        expect(note).to_have_value("x" * 21)
        for text in "second", "third":
            note.fill(text)
            ada.press("Add")
            expect(note).to_have_value("")
        notes = ada["#panel td bdi"]
        expect(notes).to_have_text(["<img> wild", "second", "third"])
        expect(ada["#panel :is(img, s)"]).to_have_count(0)

        # The second half of a double click lands on the row that has moved up.
        ada["#panel td button"].first.click()
        expect(notes).to_have_text(["second", "third"])
        ada.page.mouse.down(click_count=2)
        ada.page.mouse.up(click_count=2)
        ada.press("Burn all")
        ada.press("No")
        note.fill("fourth")
        ada.press("Add")
        expect(notes).to_have_text(["second", "third", "fourth"])
        ada.press("Burn all")
        ada.press("Yes")
        expect(notes).to_have_count(0)
        keys.press("Escape")
        expect(ada["#panel"]).to_be_hidden()

    def test_a_picker_on_a_phone(self) -> None:
        ada = self.arrive("Ada", **PHONE)
        ada.click(ada.sees("Smith"))
        ada.press("Light the furnace.")
        expect(ada["#panel"]).to_be_in_viewport(ratio=1)
        ada.press("Ore", "#panel")
        ada.field("Count").fill("4")
        ada.press("Melt it")
        expect(ada["#panel .status"]).to_have_text("Melted.")
        expect(ada["#panel .count"]).to_have_text("6")
        ada.press(FANG, "#panel")
        ada.press("Melt it")
        expect(ada["#panel .status"]).to_have_text("There is not enough gold, or an item is missing.")
        ada.page.keyboard.down("a")
        expect(ada["#panel"]).to_be_hidden()

    def test_unique_items_and_a_channel(self) -> None:
        ada, bo = self.arrive("Ada"), self.arrive("Bo")
        ada.say("/smiths <b>look</b>")
        expect(bo["#chat li.named"]).to_have_text("SmithsAda<b>look</b>")
        ada.say("/guild a secret")
        expect(ada["#toasts"]).to_contain_text("You are in no channel /guild.")

        ada.click(ada.sees("Smith"))
        ada.press("Show me your wares.")
        expect(ada["#shop .ware small"]).to_have_text("You have 1")
        ada.press("Sell for 5")
        expect(ada["#shop .primary"]).to_have_text("Not enough")
        ada.press("Sword +2", "#shop")
        ada.press("Sell for 5")
        expect(ada["#shop .ware bdi"]).to_have_text(["Sword", FANG, "Sword +1"])
        expect(ada["#shop .primary"]).to_be_hidden()
        ada.press("Close", "#shop")

        ada.press("Bag")
        ada.press("Sword +1", "#bag")
        expect(ada["#bag .details p"].last).to_have_text("Bound")
        expect(ada["#bag .details button"]).to_have_text(["Wear"])
        ada.press(FANG, "#bag")
        facts = ["Sword", "+7 attack", "Made by: <u>Eve</u>"]
        expect(ada["#bag .details p"]).to_have_text(["Worn: weapon · +2 attack", *facts])
        ada.press("Wear")
        bo.click(bo.sees("Ada"))
        bo.press("Inspect")
        expect(bo["#inspect .item bdi"]).to_have_text([FANG, *facts])

        ada.press("Take off")
        expect(bo["#inspect .equipment"]).to_have_text("Nothing.")
        ada.press("Drop")
        bo.sees(FANG)
