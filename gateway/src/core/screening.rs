//! What a command must pass before it goes to a zone node.

use prost::Message;
use tessera_proto::client::{
    Command, Custom, ResultCode, ScriptValue, command::Action, script_value::Kind,
};
use tessera_runtime::text::piles_up_marks;

use super::{ConnectionId, GatewayCore, names};

/// Encoded. A larger request is TOO_LONG.
const CUSTOM_BYTES_MAX: usize = 4096;
/// Of lists and tables, likewise. A node's decoder has a limit too, and past it would end the link.
const CUSTOM_DEPTH_MAX: usize = 8;

impl GatewayCore {
    /// Returns whether the command is to go on. If not, it is answered from here.
    pub(super) fn screen(&mut self, id: ConnectionId, command: &mut Command) -> bool {
        let code = match &mut command.action {
            Some(Action::Chat(chat)) => return self.speak(id, command.number, chat),
            Some(Action::Custom(custom)) if is_oversized(custom) => ResultCode::TooLong,
            Some(Action::Custom(custom)) if custom.fields.values().any(has_pile_of_marks) => {
                ResultCode::Malformed
            }
            Some(Action::Invite(invite)) => match names::parse(&invite.name) {
                Ok(name) => {
                    invite.name = name.folded;
                    return true;
                }
                Err(_) => ResultCode::NoTarget,
            },
            _ => return true,
        };
        self.answer(id, command.number, code);
        false
    }
}

fn is_oversized(custom: &Custom) -> bool {
    custom.fields.values().any(|value| depth(value) > CUSTOM_DEPTH_MAX)
        || custom.encoded_len() > CUSTOM_BYTES_MAX
}

fn depth(value: &ScriptValue) -> usize {
    match &value.kind {
        Some(Kind::List(list)) => 1 + list.items.iter().map(depth).max().unwrap_or(0),
        Some(Kind::Table(table)) => 1 + table.fields.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

/// A script may show the text to others. It may also be data, so it may be blank or have several lines.
fn has_pile_of_marks(value: &ScriptValue) -> bool {
    match &value.kind {
        Some(Kind::Text(text)) => piles_up_marks(text),
        Some(Kind::List(list)) => list.items.iter().any(has_pile_of_marks),
        Some(Kind::Table(table)) => table.fields.values().any(has_pile_of_marks),
        _ => false,
    }
}
