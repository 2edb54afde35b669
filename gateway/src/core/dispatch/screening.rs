//! What a command must pass before it goes to a zone node. Chat has its own checks.

use prost::Message;
use tessera_proto::client::{
    Command, Custom, ResultCode, ScriptValue, command::Action, script_value::Kind,
};
use tessera_runtime::text::piles_up_marks;

use crate::core::names;

/// The most that a custom request may take when encoded. A larger one is TOO_LONG.
const CUSTOM_BYTES_MAX: usize = 4096;
/// How deeply its lists and tables may nest. A deeper one is TOO_LONG. A node's decoder has a limit
/// too, and a request past that limit would end the link.
const CUSTOM_DEPTH_MAX: usize = 8;

/// The error is the answer to a command that is not to go on. Also folds an invitation's name.
pub fn screen(command: &mut Command) -> Result<(), ResultCode> {
    match &mut command.action {
        Some(Action::Custom(custom)) if is_oversized(custom) => Err(ResultCode::TooLong),
        Some(Action::Custom(custom)) if custom.fields.values().any(has_pile_of_marks) => {
            Err(ResultCode::Malformed)
        }
        Some(Action::Invite(invite)) => {
            invite.name = names::parse(&invite.name).map_err(|_| ResultCode::NoTarget)?.folded;
            Ok(())
        }
        _ => Ok(()),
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

/// Whether any text stacks too many combining marks, since a script may show the text to others.
/// Unlike chat, the text may be blank or have several lines, since it may also be data.
fn has_pile_of_marks(value: &ScriptValue) -> bool {
    match &value.kind {
        Some(Kind::Text(text)) => piles_up_marks(text),
        Some(Kind::List(list)) => list.items.iter().any(has_pile_of_marks),
        Some(Kind::Table(table)) => table.fields.values().any(has_pile_of_marks),
        _ => false,
    }
}
