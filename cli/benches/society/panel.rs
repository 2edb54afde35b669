//! Uses a panel as a client does: it reads the event, and presses buttons by their numbers.

use std::time::Instant;

use anyhow::{Context, bail};
use tessera_client::{
    Client, Event,
    proto::{Custom, ScriptValue, command::Action},
};

use crate::harness::PATIENCE;

/// One showing of a panel.
pub struct Panel(Custom);

impl Panel {
    /// Sends a request, and returns as soon as the panel that it shows has come.
    pub async fn after(client: &mut Client, request: Action) -> anyhow::Result<Self> {
        let (command, deadline) = (client.send(request.clone())?, Instant::now() + PATIENCE);
        loop {
            match client.next_event_before(deadline).await? {
                Some(Event::Custom(event)) if event.name == "panel" => return Ok(Self(event)),
                Some(Event::Outcome(outcome)) if outcome.command == command => {
                    outcome.applied().with_context(|| format!("{request:?}"))?;
                }
                Some(_) => {}
                None => bail!("no panel came for {request:?}"),
            }
        }
    }

    pub fn row_count(&self) -> usize {
        self.parts("rows").count()
    }

    pub fn tab(&self, text: &str) -> anyhow::Result<Action> {
        self.press(find(self.list("tabs").iter(), text)?, None)
    }

    /// Fills in the auction's field, and presses its button.
    pub fn search(&self, name: &str) -> anyhow::Result<Action> {
        let field = self.parts("inputs").next().and_then(|input| input.get("field")?.as_text());
        let input = (field.context("the panel has no input")?, name.into());
        self.press(find(self.parts("buttons"), "Search")?, Some(input))
    }

    /// The first button with this text in any row.
    pub fn row_button(&self, text: &str) -> anyhow::Result<Action> {
        let buttons = self.parts("rows").filter_map(|row| row.get("buttons"));
        self.press(find(buttons.flat_map(ScriptValue::items), text)?, None)
    }

    pub fn first_slot(&self) -> anyhow::Result<Action> {
        self.press(self.parts("slots").next().context("the panel has no item")?, None)
    }

    fn press(
        &self,
        button: &ScriptValue,
        input: Option<(&str, ScriptValue)>,
    ) -> anyhow::Result<Action> {
        let id = button.get("id").context("the button is disabled")?;
        let fields = [("version", self.0.fields["version"].clone()), ("button", id.clone())];
        Ok(Action::Custom(Custom::new("panel_press", fields.into_iter().chain(input))))
    }

    /// The entries of this list in all the blocks.
    fn parts(&self, name: &str) -> impl Iterator<Item = &ScriptValue> {
        let lists = self.list("body").iter().filter_map(move |block| block.get(name));
        lists.flat_map(ScriptValue::items)
    }

    fn list(&self, name: &str) -> &[ScriptValue] {
        self.0.fields.get(name).map_or(&[], ScriptValue::items)
    }
}

/// As the game's menu does.
pub fn open(key: &str) -> Action {
    Action::Custom(Custom::new("panel_open", [("key", key.into())]))
}

fn find<'a>(
    mut buttons: impl Iterator<Item = &'a ScriptValue>,
    text: &str,
) -> anyhow::Result<&'a ScriptValue> {
    let button = buttons.find(|it| it.get("text").and_then(ScriptValue::as_text) == Some(text));
    button.with_context(|| format!("the panel has no button \"{text}\""))
}
