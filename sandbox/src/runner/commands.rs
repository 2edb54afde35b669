//! A test's commands, as the protocol has them.

use tessera_client::Mirror;
use tessera_proto::client::{
    AcceptTrade, AnswerInvitation, CancelTrade, Chat, ChatChannel, Custom, Drop, Equip, Interact,
    Invite, LeaveParty, LogOut, MoveTo, OfferTrade, PickUp, Portion, Position, Respawn,
    ScriptValue, Unequip, UseDoor, UseItem, UseSkill, command::Action, use_skill::Aim,
};
use tessera_world::Cell;

use super::fields::{Fields, whole};

pub fn action(mirror: &Mirror, fields: Fields) -> Result<Action, String> {
    Ok(match fields.text("command")? {
        "walk_to" => Action::MoveTo(MoveTo { destination: Some(position(fields)?) }),
        "interact" => Action::Interact(Interact { entity: fields.id("target")? }),
        "request" => Action::Custom(Custom {
            name: fields.text("name")?.into(),
            fields: fields.table("fields")?.clone(),
        }),
        "cast" => Action::UseSkill(UseSkill {
            skill: fields.text("skill")?.into(),
            aim: match fields.optional("target", Fields::id)? {
                None if fields.0.get("column").is_some() => Some(Aim::Position(position(fields)?)),
                target => target.map(Aim::Entity),
            },
        }),
        "pick_up" => Action::PickUp(PickUp { entity: fields.id("target")? }),
        "drop" => Action::Drop(Drop { stack: fields.id("stack")?, count: fields.whole("count")? }),
        "use" => Action::UseItem(UseItem { stack: fields.id("stack")? }),
        "equip" => Action::Equip(Equip { stack: fields.id("stack")? }),
        "unequip" => Action::Unequip(Unequip { stack: fields.id("stack")? }),
        "offer" => Action::OfferTrade(OfferTrade {
            partner: fields.id("partner")?,
            portions: portions(fields)?,
            gold: fields.whole("gold")?,
        }),
        "accept_trade" => Action::AcceptTrade(AcceptTrade { offer: offers(mirror).1 }),
        "cancel_trade" => {
            let (own, received) = offers(mirror);
            Action::CancelTrade(CancelTrade { offer: own.unwrap_or(received) })
        }
        "use_door" => Action::UseDoor(UseDoor {
            door: fields.text("door")?.into(),
            open: fields.flag("open")?,
        }),
        "say" => {
            let channel = match fields.text("channel")? {
                "near" => ChatChannel::Near,
                "party" => ChatChannel::Party,
                "world" => ChatChannel::World,
                other => return Err(format!("there is no channel {other:?}")),
            };
            chat(channel, "", fields)?
        }
        "say_in" => chat(ChatChannel::Named, fields.text("to")?, fields)?,
        "whisper" => chat(ChatChannel::Whisper, fields.text("to")?, fields)?,
        "invite" => Action::Invite(Invite { name: fields.text("name")?.into() }),
        "accept" => {
            Action::AnswerInvitation(AnswerInvitation { host: fields.id("host")?, accept: true })
        }
        "leave_party" => Action::LeaveParty(LeaveParty::default()),
        "respawn" => Action::Respawn(Respawn {}),
        "log_out" => Action::LogOut(LogOut {}),
        _ => unreachable!("only the API has the host"),
    })
}

fn position(fields: Fields) -> Result<Position, String> {
    Ok(Cell::new(fields.number("column")? as i32, fields.number("row")? as i32).centre().into())
}

fn chat(channel: ChatChannel, to: &str, fields: Fields) -> Result<Action, String> {
    let text = fields.text("text")?.into();
    Ok(Action::Chat(Chat { channel: channel.into(), text, to: to.into() }))
}

/// Reads `counts`, which go by stack.
fn portions(fields: Fields) -> Result<Vec<Portion>, String> {
    let portion = |(stack, count): (&String, &ScriptValue)| {
        let count = whole(count).ok_or("an offer's counts must be whole numbers from 0")?;
        let stack = stack.parse().map_err(|_| format!("{stack:?} is not the id of a stack"))?;
        Ok(Portion { stack, count })
    };
    fields.table("counts")?.iter().map(portion).collect()
}

/// The ids of the player's own offer, and of the one in return for it or else the newest received.
/// With no such offer, it is for the server to refuse.
fn offers(mirror: &Mirror) -> (Option<u64>, u64) {
    let Some(inventory) = mirror.inventory() else { return (None, 0) };
    let own = inventory.offer.as_ref();
    let mut received = inventory.offers_received.iter();
    let received = received.find(|it| own.is_none_or(|own| own.to == it.from));
    (own.map(|it| it.id), received.map_or(0, |it| it.id))
}
