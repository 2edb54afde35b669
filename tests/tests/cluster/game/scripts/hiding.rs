//! Hidden entities, of which nothing reaches those who cannot see them.

use prost::Message;
use tessera_proto::client::{Chat, Drop, ServerMessage};

use super::*;

fn world() -> TestWorld {
    let skills = "sneak = { shape = 'self', buff = 'stealth' }
        peer = { shape = 'self', buff = 'keen' }
        cure = { targets = 'friends', range = 8, heal = 5 }";
    let buffs = "stealth = { seconds = 600, hides = true, bonus = { attack = 10 } }
        keen = { seconds = 2, sees_hidden = true }";
    let world = with_skills(arena().pvp().solid(), skills).add("buffs.toml", buffs);
    with_requests(
        world,
        "game.on_enter(function(player) player:join('all', 'all') end)",
        &[
            ("call", "player:spawn('boar', { owner = player })"),
            ("near", "player:tell(tostring(#player:near(10)))"),
        ],
    )
}

/// Whether any message to the player has the entity's id, in any field.
fn has_heard_of(cluster: &Cluster, who: Who, entity: u64) -> bool {
    let mut id = Vec::new();
    prost::encoding::encode_varint(entity, &mut id);
    cluster[who].messages.iter().any(|(_, body)| {
        let bytes = ServerMessage { body: Some(body.clone()) }.encode_to_vec();
        bytes.windows(id.len()).any(|window| window == id)
    })
}

#[test]
fn nothing_of_a_hidden_player_reaches_a_stranger() {
    twice(
        || world().monster_at("wolf", Cell::new(66, 27)),
        |cluster| {
            let (ada, bo) = (cluster.enter_at("Ada", 62, 22), cluster.enter_at("Bo", 66, 14));
            let friend = cluster.enter_at("Cy", 60, 17);
            form_party(cluster, ada, friend);
            let (ada_id, wolf) = (cluster.entity_of(ada), all(cluster, "wolf")[0]);
            act(cluster, bo, at("chill", ada_id));
            act(cluster, ada, request("call", []));
            cluster.run_ms(100);
            let pet = all(cluster, "boar")[0];
            assert!(cluster.bodies()[&wolf].target().is_some());
            act(cluster, ada, skill("sneak", None));
            assert!(cluster.view_of(friend).is_superset(&[ada_id, pet].into()));

            cluster[bo].messages.clear();
            let late = cluster.enter_at("Di", 67, 15);
            act(cluster, friend, at("cure", ada_id));
            for channel in [ChatChannel::Near, ChatChannel::Named] {
                act(
                    cluster,
                    ada,
                    Action::Chat(Chat {
                        channel: channel.into(),
                        text: "boo".into(),
                        to: "all".into(),
                    }),
                );
            }
            cluster.walk(ada, 72, 14);
            assert_eq!(cluster.perform(bo, at("lob", ada_id)), Code::NoTarget);
            assert_eq!(cluster.bodies()[&wolf].target(), None);
            assert_eq!(lines(cluster, bo, ChatChannel::Named), ["boo"]);
            for (who, entity) in [(bo, ada_id), (bo, pet), (late, ada_id), (late, pet)] {
                assert!(!has_heard_of(cluster, who, entity));
            }
            assert_eq!(
                told(cluster, late, "near", ""),
                (cluster.view_of(late).len() - 1).to_string()
            );

            act(cluster, late, skill("peer", None));
            assert!(cluster.view_of(late).contains(&ada_id));
            act(cluster, late, at("chill", ada_id));
            cluster.run_ms(2000);
            assert!(!cluster.view_of(late).contains(&ada_id) && !has_heard_of(cluster, bo, ada_id));
            [ada, bo, friend, late].into_iter().for_each(|who| cluster.assert_true_view(who));
        },
    );
}

#[test]
fn a_former_target_that_hides_stops_no_arrow_and_its_id_is_like_any_unknown_one() {
    twice(world, |cluster| {
        let (ada, bo) = pair(cluster, 62, 66);
        let ada_id = cluster.entity_of(ada);
        act(cluster, bo, at("lob", ada_id));
        act(cluster, ada, skill("sneak", None));
        let (before, y) = (health(cluster, ada_id), cluster.position_of(ada).cell().y);
        act(cluster, bo, toward("shoot", 55, y));
        cluster.run_ms(1000);
        assert_eq!(health(cluster, ada_id), before);

        let unknown = ada_id + 1_000_000;
        act(cluster, bo, at("sneak", unknown));
        assert!(!has_heard_of(cluster, bo, unknown));
    });
}

#[test]
fn an_ambush_has_the_bonus_and_reveals_before_it_lands() {
    twice(
        || world().monster_at("boar", Cell::new(68, 20)),
        |cluster| {
            let (ada, bo) = (cluster.enter_at("Ada", 62, 20), cluster.enter_at("Bo", 66, 25));
            let (ada_id, boar) = (cluster.entity_of(ada), all(cluster, "boar")[0]);
            act(cluster, ada, skill("sneak", None));
            act(cluster, ada, at("lob", boar));
            assert_eq!(
                (health(cluster, boar), cluster.bodies()[&boar].target()),
                (65, Some(ada_id))
            );
            assert!(cluster.view_of(bo).contains(&ada_id));
            assert_eq!(own(cluster, ada, PropertyKey::Attack), 0);
        },
    );
}

#[test]
fn a_hidden_player_blocks_nothing_and_is_revealed_by_her_poison_or_a_drop() {
    twice(world, |cluster| {
        let (ada, bo) =
            (cluster.enter_with("Ada", 62, 20, &[("pelt", 1)]), cluster.enter_at("Bo", 66, 20));
        let is_seen = |cluster: &Cluster| cluster.view_of(bo).contains(&cluster.entity_of(ada));
        act(cluster, ada, at("sting", cluster.entity_of(bo)));
        act(cluster, ada, skill("sneak", None));
        assert!(!is_seen(cluster));
        cluster.run_ms(4000);
        assert!(is_seen(cluster));

        act(cluster, ada, skill("sneak", None));
        act(cluster, bo, toward("shoot", 55, 20));
        cluster.walk(bo, 62, 20);
        assert_eq!(
            (cluster.position_of(bo).cell(), health(cluster, cluster.entity_of(ada))),
            (Cell::new(62, 20), 100)
        );
        act(cluster, ada, Action::Drop(Drop { stack: stack_of(cluster, ada, "pelt"), count: 1 }));
        assert!(is_seen(cluster));
        assert_ne!(cluster.position_of(bo).cell(), cluster.position_of(ada).cell());
    });
}
