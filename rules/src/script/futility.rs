//! Finds the calls that can never work, because of what their entities are, and says why.

use tessera_proto::{
    client::{PropertyKey, use_skill::Aim},
    game::script_command::Kind as ScriptCommand,
};
use tessera_world::{Kind, Shape};

use super::{arguments::Entity, call::Call, fail};

const NEVER_FIGHTS: &str = "an NPC never fights";
const NEVER_HURT: &str = "an NPC cannot be hurt";

/// If the hook's own entity is the cause, the call fails. If another entity is, the error is only
/// logged. Otherwise one NPC among those that are `near` would cancel the call's effect on all the
/// others.
pub fn check(
    call: &Call,
    method: &str,
    entity: Entity,
    command: &ScriptCommand,
) -> mlua::Result<()> {
    let Some((cause, why)) = find(call, entity, command) else { return Ok(()) };
    let kind = &call.world[call.body(cause).archetype].key;
    let message = format!("`{method}` cannot work with a `{kind}`: {why}");
    if call.is_me(cause) {
        return fail(message);
    }
    call.scripts.complain(message);
    Ok(())
}

fn find(call: &Call, entity: Entity, command: &ScriptCommand) -> Option<(Entity, &'static str)> {
    let world = call.world;
    let is_npc = |entity| call.body(entity).is_bystander(world);
    let is_player = |entity| call.body(entity).character().is_some();
    match *command {
        ScriptCommand::Hurt(_) if is_npc(entity) => Some((entity, NEVER_HURT)),
        ScriptCommand::Engage(_) if is_npc(entity) => Some((entity, NEVER_FIGHTS)),
        ScriptCommand::Engage(foe) if !is_player(Entity(foe)) => {
            Some((Entity(foe), "monsters fight only players"))
        }
        ScriptCommand::Chase(other) if other == entity.0 => {
            Some((entity, "it cannot chase itself"))
        }
        ScriptCommand::Chase(_) | ScriptCommand::WalkTo(_) if is_fixed(call, entity) => {
            Some((entity, "its `speed` is 0"))
        }
        ScriptCommand::Cast(ref cast) => {
            let skill = &world[world.skill_id(&cast.skill)?];
            let Aim::Entity(target) = cast.aim.filter(|_| skill.needs_aim())? else { return None };
            match Entity(target) {
                _ if target == entity.0 => {
                    Some((entity, "a skill cannot be aimed at its own user"))
                }
                _ if matches!(skill.shape, Shape::Dash { .. }) => None,
                _ if is_npc(entity) => Some((entity, NEVER_FIGHTS)),
                target if is_npc(target) => Some((target, NEVER_HURT)),
                target if !is_player(entity) && !is_player(target) => {
                    Some((target, "monsters fight only players"))
                }
                _ => None,
            }
        }
        _ => None,
    }
}

/// A monster or an NPC with no speed, and no buff that might give it some.
fn is_fixed(call: &Call, entity: Entity) -> bool {
    let body = call.body(entity);
    matches!(&call.world[body.archetype].kind, Kind::Monster(it) if it.stats.speed() == 0)
        && body.properties.get(PropertyKey::Buffs).is_none()
        && !(call.is_me(entity) && call.own().creature.speed() > 0)
        && !call.has_ordered(entity, |command| {
            matches!(command, ScriptCommand::AddBuff(_) | ScriptCommand::Cast(_))
        })
}
