//! Finds the calls that can never work, because of what their entities are, and says why.

use tessera_proto::{
    client::{PropertyKey, use_skill::Aim},
    game::script_command::Kind as ScriptCommand,
};
use tessera_world::{BUILT_IN_FACTIONS, FactionId, Kind, Nature, Shape};

use super::{arguments::Entity, call::Call, fail};

const NEVER_FIGHTS: &str = "an NPC never fights";
const NEVER_HURT: &str = "an NPC cannot be hurt";
const SAME_SIDE: &str = "monsters fight only players, unless factions say otherwise";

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
    let nature = |entity| world[call.body(entity).archetype].nature();
    let is_npc = |entity| nature(entity) == Some(Nature::Npc);
    let is_prop = |entity| nature(entity) == Some(Nature::Prop);
    let is_plain = |entity| {
        let has_factions = world.factions.len() > BUILT_IN_FACTIONS.len();
        !has_factions
            && call.body(entity).faction(world) != Some(FactionId::PLAYERS)
            && nature(entity).is_some()
    };
    match *command {
        ScriptCommand::Hurt(_) if is_npc(entity) => Some((entity, NEVER_HURT)),
        ScriptCommand::Hurt(_) | ScriptCommand::Engage(_) if is_prop(entity) => {
            Some((entity, "a prop is never in a fight"))
        }
        ScriptCommand::Engage(_) if is_npc(entity) => Some((entity, NEVER_FIGHTS)),
        ScriptCommand::Engage(foe) if is_plain(entity) && is_plain(Entity(foe)) => {
            Some((Entity(foe), SAME_SIDE))
        }
        ScriptCommand::Chase(other) if other == entity.0 => {
            Some((entity, "it cannot chase itself"))
        }
        ScriptCommand::Chase(_) | ScriptCommand::WalkTo(_) if is_fixed(call, entity) => {
            Some((entity, "its `speed` is 0"))
        }
        ScriptCommand::Cast(ref cast) => {
            let skill = &world[world.skill_id(&cast.skill)?];
            let Aim::Entity(target) =
                cast.aim.filter(|_| skill.needs_aim() && !skill.is_for_friends)?
            else {
                return None;
            };
            match Entity(target) {
                _ if target == entity.0 => {
                    Some((entity, "a skill cannot be aimed at its own user"))
                }
                _ if matches!(skill.shape, Shape::Dash { .. }) => None,
                _ if is_npc(entity) => Some((entity, NEVER_FIGHTS)),
                target if is_npc(target) => Some((target, NEVER_HURT)),
                target if is_plain(entity) && is_plain(target) => Some((target, SAME_SIDE)),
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
