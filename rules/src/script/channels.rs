//! The functions that reach every player in a channel.

use mlua::{Lua, Table, Value};
use tessera_proto::{
    client::{ChatChannel, ChatLine},
    game::{Publication, publication::Kind as Content, script_command::Kind},
    stored::ScriptMessage,
};

use super::{
    acting::{DATA_BYTES_MAX, SHOWN_BYTES_MAX, event},
    arguments::{Name, Text},
    call::{Call, define},
    fail,
    hooks::HookEvent,
    values,
};

pub fn add_functions(lua: &Lua, game: &Table) -> mlua::Result<()> {
    define(lua, game, "tell", |_, call, (channel, Text(text))| {
        let line = ChatLine { channel: ChatChannel::Notice.into(), text, ..ChatLine::default() };
        publish(call, channel, Content::Line(line))
    })?;
    define(lua, game, "send", |_, call, (channel, name, fields)| {
        publish(call, channel, Content::Event(event((name, fields), SHOWN_BYTES_MAX)?))
    })?;
    define(lua, game, "signal", |_, call, (channel, name, data): (Name, Name, Value)| {
        // Each round would multiply the signals by the number of members.
        if matches!(call.event(), Some(HookEvent::Signal(_))) {
            return fail("`signal` cannot answer a signal");
        }
        publish(call, channel, Content::Message(message(call, name, &data)?))
    })
}

pub fn message(call: &Call, Name(name): Name, data: &Value) -> mlua::Result<ScriptMessage> {
    if !call.scripts.takes_message(&name) {
        return fail(format!("no `on_message` hook is named `{name}`"));
    }
    let data = values::read(&format_args!("the message `{name}`"), data, DATA_BYTES_MAX)?;
    Ok(ScriptMessage { name, data })
}

fn publish(call: &Call, Name(channel): Name, content: Content) -> mlua::Result<()> {
    call.order(call.me(), Kind::Publish(Publication { channel, kind: Some(content) }))
}
