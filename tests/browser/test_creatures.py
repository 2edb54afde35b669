"""Learned skills, a pet, a prop, declared stats and a translation."""

from playwright.sync_api import expect

from harness import BrowserTest


class Creatures(BrowserTest):
    overlay = "menagerie"

    def test_a_healer_with_a_pet(self) -> None:
        ada = self.enter("Ada")
        ada.say("/nonsense")
        expect(ada["#toasts"]).to_contain_text("There is no such command")
        ada.page.get_by_label("Chat").fill("/train")
        ada.page.keyboard.press("Enter")
        expect(ada["#skills button"]).to_have_count(3)
        expect(ada["#pets button"]).to_have_text("Hound40 / 40")

        for caption in "Calm", "Calm ×2":
            ada.press("Mend")
            expect(ada["#player .buffs"]).to_contain_text(caption)
        expect(ada["#tip"]).to_contain_text("Closes wounds.")
        ada.press("Hound", "#pets")
        ada.press("Mend")
        expect(ada["#target .buffs"]).to_contain_text("Calm")

        dummy = ada.page.evaluate("(point) => game.stage.camera.toDevice(point)", ada.sees("Dummy"))
        ada.page.mouse.move(dummy["x"], dummy["y"])
        ada.page.keyboard.press("3")
        ada.until("game.stage.shown.some((it) => it.name === 'Dummy' && it.entity.number(4) < 25)")

        ada.press("Help")
        ada.page.get_by_label("Language").select_option(label="Português")
        ada.press("Close", "#help")
        expect(ada["#skills button"].nth(1)).to_have_attribute("aria-label", "Curar")
        ada.click(ada.sees("Chest"))
        expect(ada["#chat .notice"]).to_have_text("Você abre: chest.")
        expect(ada["#skills button"]).to_have_count(2)

        ada.press("Stats")
        ada.press("Bag")
        ada.press("Trophy")
        expect(ada["#bag .details p"]).to_have_text(["It shines.", "Worn: head · +2 <b>Strength</b>"])
        ada.press("Wear")
        expect(ada["#character .stat-list"]).to_contain_text("<b>Strength</b>5Dodge0%")
