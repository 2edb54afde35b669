//! A player's command, as a `game.before` hook is told of it.

use mlua::{Lua, Table};
use tessera_proto::client::{ChatChannel, Inventory, Stack, command::Action as Command};
use tessera_world::{GOLD, Point};

use super::{Own, arguments::Entity, items};
use crate::{boundary::Turn, creature::Aim};

pub const ACTIONS: [&str; 11] = [
    "cast", "move", "equip", "unequip", "drop", "pick_up", "trade", "invite", "door", "respawn",
    "chat",
];

/// Empty for a command that no hook can refuse.
pub fn action_of(command: &Command) -> &'static str {
    match command {
        Command::UseSkill(_) => "cast",
        Command::MoveTo(_) | Command::Walk(_) => "move",
        Command::Equip(_) => "equip",
        Command::Unequip(_) => "unequip",
        Command::Drop(_) => "drop",
        Command::PickUp(_) => "pick_up",
        Command::OfferTrade(_) | Command::AcceptTrade(_) => "trade",
        Command::Invite(_) => "invite",
        Command::UseDoor(_) => "door",
        Command::Respawn(_) => "respawn",
        Command::Chat(_) => "chat",
        _ => "",
    }
}

/// The rules must have allowed the command, so that all which it names is there.
pub fn to_lua(lua: &Lua, turn: &Turn, own: Own, command: &Command) -> mlua::Result<Table> {
    let inventory = own.inventory.expect("only a player gives commands");
    let mut table = lua.create_table()?;
    match command {
        Command::UseSkill(using) => {
            let (aim, skill) = (Aim::from(using.aim), turn.world.skill_id(&using.skill));
            let point = skill.and_then(|id| aim.check(turn, &turn.world[id], 0).ok());
            table = aim_to_lua(lua, turn, aim, point.unwrap_or(turn.position()))?;
            table.raw_set("skill", using.skill.as_str())?;
        }
        Command::MoveTo(to) => set_place(&table, turn, to.destination.unwrap_or_default().into())?,
        Command::Walk(walk) => table.raw_set("direction", walk.direction)?,
        Command::Equip(it) => table = items::stack_to_lua(lua, &held(inventory, it.stack, None))?,
        Command::Unequip(it) => table = items::stack_to_lua(lua, &held(inventory, it.stack, None))?,
        Command::Drop(it) => {
            table = items::stack_to_lua(lua, &held(inventory, it.stack, Some(it.count)))?
        }
        Command::PickUp(it) => {
            let heap = turn.view.body(it.entity).expect("the rules have found it");
            table = items::heap_to_lua(lua, turn, heap)?;
        }
        Command::OfferTrade(offer) => {
            let portions =
                offer.portions.iter().map(|it| held(inventory, it.stack, Some(it.count)));
            table.raw_set("items", items::stacks_to_lua(lua, &Vec::from_iter(portions))?)?;
            table.raw_set("gold", offer.gold as f64)?;
            table.raw_set("partner", Entity::in_view(turn, offer.partner))?;
            table.raw_set("is_accepting", false)?;
        }
        Command::AcceptTrade(accept) => {
            let offer = inventory.offers_received.iter().find(|it| it.id == accept.offer);
            let offer = offer.expect("the rules have found it");
            let near =
                turn.view.near(turn.me.space, turn.cell(), turn.world.tuning.trade_range_cells);
            let partner = near.into_iter().find(|body| body.character() == Some(offer.from));
            table.raw_set("items", items::stacks_to_lua(lua, &offer.stacks)?)?;
            table.raw_set("gold", offer.gold as f64)?;
            table.raw_set("partner", partner.and_then(|it| Entity::in_view(turn, it.id)))?;
            table.raw_set("is_accepting", true)?;
        }
        Command::Invite(invite) => table.raw_set("name", invite.name.as_str())?,
        Command::UseDoor(using) => {
            table.raw_set("door", using.door.as_str())?;
            table.raw_set("open", using.open)?;
        }
        Command::Chat(chat) => {
            let is_addressed = matches!(chat.channel(), ChatChannel::Whisper | ChatChannel::Named);
            let channel = chat.channel().as_str_name().trim_start_matches("CHAT_CHANNEL_");
            table.raw_set("channel", channel.to_lowercase())?;
            table.raw_set("text", chat.text.as_str())?;
            table.raw_set("to", is_addressed.then_some(chat.to.as_str()))?;
        }
        _ => {}
    }
    Ok(table)
}

pub fn aim_to_lua(lua: &Lua, turn: &Turn, aim: Aim, point: Point) -> mlua::Result<Table> {
    let table = lua.create_table()?;
    table.raw_set("target", aim.entity().and_then(|id| Entity::in_view(turn, id)))?;
    set_place(&table, turn, point).map(|()| table)
}

pub fn set_place(table: &Table, turn: &Turn, point: Point) -> mlua::Result<()> {
    let [x, y] = turn.world[turn.me.space].coordinates.position(point.cell());
    table.raw_set("x", x).and(table.raw_set("y", y))
}

/// A stack of the bag, or `count` of it. The id 0 is gold.
fn held(inventory: &Inventory, id: u64, count: Option<i64>) -> Stack {
    let stack = inventory.stacks.iter().find(|it| it.id == id).cloned();
    let stack = stack.unwrap_or_else(|| Stack { item: GOLD.into(), ..Stack::default() });
    Stack { count: count.unwrap_or(stack.count), ..stack }
}
