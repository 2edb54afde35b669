//! Hooks that refuse a player's commands, and chat commands.

use tessera_proto::client::{Chat, Drop, Equip, MoveTo, OfferTrade, PickUp, Portion};
use tessera_tests::Host;

use super::*;

fn world() -> TestWorld {
    let head = "game.table('notes')
        local function refuse(action, describe)
            game.before(action, function(player, it)
                if not player:get('is_held') then return true end
                player:tell(describe(it))
                return false
            end)
        end
        refuse('cast', function(it) return `{it.skill} {it.target.name} {it.x}` end)
        refuse('move', function(it) return `{it.x} {it.y}` end)
        refuse('drop', function(it) return `{it.count} {it.item}` end)
        refuse('pick_up', function(it) return `{it.count} {it.item} at {it.x}` end)
        refuse('unequip', function(it) return `off {it.item}` end)
        refuse('trade', function(it) return `{it.partner.name} {it.items[1].count} {it.gold}` end)
        refuse('invite', function(it) return it.name end)
        refuse('chat', function(it) return `{it.channel} {it.text}` end)
        game.before('equip', function(player, it) if it.item == 'helm' then game.record('notes', 'a') end end)
        game.on_command('Roll', 'everyone', function(player, text) player:tell(`rolled {text}`) end)
        game.on_command('give', function(player) return player.name == 'Ada' end, function(player, text)
            game.record('notes', 'a')
            player:transact({ give = { [text] = 1 } })
        end)";
    let world = arena().pvp().add("items.toml", "helm = { slot = 'head' }").replace(
        "world.toml",
        "slots = 3",
        "slots = 9",
    );
    with_requests(world, head, &[("hold", "player:set('is_held', true)")])
}

fn say(text: &str) -> Action {
    Action::Chat(Chat { channel: ChatChannel::Near.into(), text: text.into(), to: String::new() })
}

#[test]
fn a_hook_is_told_what_a_player_is_about_to_do_and_can_refuse_it() {
    twice(world, |cluster| {
        let goods = [("pelt", 5), ("sword", 1), ("axe", 1), ("helm", 1), ("gold", 9)];
        let (ada, bo) = (cluster.enter_with("Ada", 62, 20, &goods), cluster.enter_at("Bo", 66, 20));
        let [pelt, sword, axe, helm] =
            ["pelt", "sword", "axe", "helm"].map(|it| stack_of(cluster, ada, it));
        act(cluster, ada, Action::Equip(Equip { stack: sword }));
        act(cluster, ada, Action::Drop(Drop { stack: pelt, count: 1 }));
        act(cluster, ada, request("hold", []));
        let (partner, before) = (cluster.entity_of(bo), holdings(cluster, ada));
        let portions = vec![Portion { stack: pelt, count: 3 }];
        for (action, description) in [
            (at("lob", partner), "lob Bo 66"),
            (
                Action::MoveTo(MoveTo { destination: Some(Cell::new(50, 21).centre().into()) }),
                "50 21",
            ),
            (Action::Drop(Drop { stack: pelt, count: 2 }), "2 pelt"),
            (Action::Drop(Drop { stack: 0, count: 4 }), "4 gold"),
            (Action::PickUp(PickUp { entity: all(cluster, "item:pelt")[0] }), "1 pelt at 62"),
            (Action::Equip(Equip { stack: axe }), "off sword"),
            (Action::OfferTrade(OfferTrade { partner, portions, gold: 7 }), "Bo 3 7"),
            (Action::Invite(Invite { name: "Bo".into() }), "bo"),
            (say("hello"), "near hello"),
        ] {
            assert_eq!(cluster.perform(ada, action), Code::Refused, "{description}");
            assert_eq!(notices(cluster, ada).pop().unwrap(), description);
        }
        assert_eq!(
            cluster.perform(ada, at("slash", partner)),
            Code::OutOfRange,
            "the rules come first"
        );
        assert_eq!(
            cluster.perform(ada, Action::Drop(Drop { stack: 999, count: 1 })),
            Code::NotOwned
        );
        assert_eq!(cluster.perform(ada, Action::Equip(Equip { stack: helm })), Code::ScriptFailed);
        assert_eq!((holdings(cluster, ada), health(cluster, partner)), (before, 100));
        assert_eq!(lines(cluster, bo, ChatChannel::Near), [""; 0]);
    });
}

#[test]
fn a_chat_command_is_only_for_those_allowed_and_is_never_spoken() {
    twice(world, |cluster| {
        let (ada, bo) = pair(cluster, 62, 66);
        act(cluster, bo, say("/ROLL  two dice "));
        act(cluster, ada, say("/give axe"));
        assert_eq!(
            ["/give axe", "/giv secret"].map(|line| cluster.perform(bo, say(line))),
            [Code::UnknownCommand; 2]
        );
        act(cluster, bo, say("1/2"));
        assert_eq!(notices(cluster, bo), ["rolled two dice"]);
        assert_eq!([ada, bo].map(|who| holdings(cluster, who)), ["1 axe", ""]);
        assert_eq!(lines(cluster, ada, ChatChannel::Near), ["1/2"]);
    });
}

#[test]
fn a_chat_command_sent_twice_sees_what_the_first_did() {
    let world = arena().script(
        "game.on_command('kit', 'everyone', function(player)
            if player:count('axe') > 0 then return false end
            player:transact({ give = { axe = 1 } })
        end)",
    );
    let mut cluster = Setup::new(world.load(), 1).start();
    let ada = cluster.enter_at("Ada", 20, 20);
    cluster.network.delay(Host::Zone(1), Host::Database, 400);
    let lines = [(); 2].map(|()| cluster.command(ada, say("/kit")));
    assert_eq!(lines.map(|line| cluster.result(ada, line).code()), [Code::Ok, Code::Refused]);
    assert_eq!(holdings(&cluster, ada), "1 axe");
}

#[test]
fn a_hook_knows_a_whispers_recipient_however_it_is_spelled() {
    let world = || arena().script("game.before('chat', function(_, it) return it.to ~= 'bo' end)");
    twice(world, |cluster| {
        let (ada, _) = pair(cluster, 62, 66);
        let line =
            Chat { channel: ChatChannel::Whisper.into(), text: "hi".into(), to: " ＢO".into() };
        assert_eq!(cluster.perform(ada, Action::Chat(line)), Code::Refused);
    });
}

#[test]
fn a_move_is_dropped_if_its_hook_teleports() {
    let script = "game.before('move', function(player) player:teleport({ x = 30, y = 30 }) end)";
    let mut cluster = Setup::new(arena().script(script).load(), 1).start();
    let ada = cluster.enter_at("Ada", 20, 20);
    let step = Action::MoveTo(MoveTo { destination: Some(Cell::new(21, 20).centre().into()) });
    assert_eq!(cluster.perform(ada, step), Code::TooEarly);
    cluster.run_ms(1000);
    assert_eq!(cluster.position_of(ada).cell(), Cell::new(30, 30));
}
