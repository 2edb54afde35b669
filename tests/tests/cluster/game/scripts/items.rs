//! Items with data, a bonus and a binding of their own.

use tessera_proto::client::{AcceptTrade, Drop, Equip, OfferTrade, PickUp, Portion};

use super::*;

fn smithy() -> TestWorld {
    let head = "game.on_loot('dummy', function(_, loot, killer)
        table.insert(loot, { item = 'axe', data = { finder = killer.name }, bonus = { speed = 0.5 }, bound = true })
        return loot
    end)
    local function refine(me)
        local it = me:items()[1]
        me:transact({ update = { { stack = it.id, data = { plus = it.data.plus + 1 } } }, done = 'tell' })
    end
    game.on_timer('one', refine)
    game.on_timer('other', refine)
    game.on_done('tell', function(me, refusal) me:tell(tostring(refusal)) end)";
    let describe = "local whom, words = if a == 'mine' then player else player:near(10, 'player')[1], {}
        for _, it in whom:items() do
            table.insert(words, `{it.count} {it.item} {it.data and it.data.plus} {it.bonus.attack} {it.bonus.speed} {it.bound} {it.worn}`)
        end
        player:tell(table.concat(words, ', '))";
    with_requests(arena().monster_at("dummy", Cell::new(64, 22)), head, &[
        ("forge", "player:transact({ reason = 'forge', take = { pelt = 3 }, create = {
            { item = 'sword', data = { plus = 3 }, bonus = { attack = 7 }, bound = a == 'bound' } } })"),
        ("refine", "for _, it in player:items() do
            if it.item == 'sword' then player:transact({ update = { { stack = it.id, data = { plus = it.data.plus + 1 } } } }) end
        end"),
        ("refine_twice", "player:start_timer('one', 0) player:start_timer('other', 0)"),
        ("update", "player:transact({ update = { { stack = a, bound = true } } })"),
        ("free", "player:transact({ update = { { stack = player:items()[1].id, bound = false } } })"),
        ("describe", describe),
        ("stacking", "player:transact({ create = { { item = 'pelt', bound = true } } })"),
        ("large", "player:transact({ create = { { item = 'sword', data = string.rep('x', 2000) } } })"),
        ("stat", "player:transact({ create = { { item = 'sword', bonus = { luck = 1 } } } })"),
        ("no_list", "player:transact({ create = { item = 'sword' } })"),
    ])
}

fn smith_and_other(cluster: &mut Cluster, binding: &str) -> (Who, Who, u64) {
    let (ada, bo) =
        (cluster.enter_with("Ada", 63, 20, &[("pelt", 3)]), cluster.enter_at("Bo", 64, 20));
    assert_eq!(ask_with(cluster, ada, "forge", binding), Code::Ok);
    cluster.run_ms(200);
    (ada, bo, stack_of(cluster, ada, "sword"))
}

#[test]
fn a_worn_item_adds_its_own_bonus_and_others_see_it() {
    twice(smithy, |cluster| {
        let (ada, bo, stack) = smith_and_other(cluster, "bound");
        assert_eq!(told(cluster, bo, "describe", "theirs"), "");
        assert_eq!(cluster.perform(ada, Action::Equip(Equip { stack })), Code::Ok);
        assert_eq!(ask(cluster, ada, "refine"), Code::Ok);
        cluster.run_ms(200);
        assert_eq!(own(cluster, ada, PropertyKey::Attack), 5 + 7);
        assert_eq!(told(cluster, ada, "describe", "mine"), "1 sword 4 7 nil true hand");
        assert_eq!(told(cluster, bo, "describe", "theirs"), "1 sword 4 7 nil true hand");
        let worn = property(cluster, bo, cluster.entity_of(ada), PropertyKey::Equipment);
        assert!(
            matches!(worn, Some(Value::Equipment(it)) if it.stacks == inventory(cluster, ada).stacks)
        );
        assert_eq!(stack_of(cluster, ada, "sword"), stack);
    });
}

#[test]
fn of_two_updates_from_one_reading_the_second_is_refused() {
    let mut cluster = Setup::new(smithy().load(), 1).start();
    let (ada, ..) = smith_and_other(&mut cluster, "");
    ask(&mut cluster, ada, "refine_twice");
    cluster.run_ms(500);
    assert_eq!(notices(&cluster, ada), ["nil", "changed"]);
    assert_eq!(told(&mut cluster, ada, "describe", "mine"), "1 sword 4 7 nil false nil");
    for stack in ["999", "junk", "0"] {
        assert_eq!(ask_with(&mut cluster, ada, "update", stack), Code::NotOwned);
    }
}

fn offer(cluster: &mut Cluster, from: Who, to: Who, stacks: &[u64]) -> Code {
    let portions = stacks.iter().map(|&stack| Portion { stack, count: 1 }).collect();
    let code = cluster.perform(
        from,
        Action::OfferTrade(OfferTrade { partner: cluster.entity_of(to), portions, gold: 0 }),
    );
    cluster.run_ms(1000);
    code
}

fn accept(cluster: &mut Cluster, who: Who) -> Code {
    let offer = inventory(cluster, who).offers_received[0].id;
    cluster.perform(who, Action::AcceptTrade(AcceptTrade { offer }))
}

#[test]
fn an_item_that_changes_after_it_was_offered_is_not_traded() {
    twice(smithy, |cluster| {
        let (ada, bo, stack) = smith_and_other(cluster, "");
        assert_eq!(
            [offer(cluster, ada, bo, &[stack]), offer(cluster, bo, ada, &[])],
            [Code::Ok; 2]
        );
        assert_eq!(
            inventory(cluster, bo).offers_received[0].stacks,
            inventory(cluster, ada).stacks
        );
        assert_eq!(accept(cluster, bo), Code::Ok);
        assert_eq!(ask(cluster, ada, "refine"), Code::Ok);
        assert_eq!(accept(cluster, ada), Code::Changed);
        assert_eq!([ada, bo].map(|who| holdings(cluster, who)), ["1 sword", ""]);
    });
}

#[test]
fn rolled_loot_shows_on_the_ground_and_binds_to_its_taker() {
    twice(smithy, |cluster| {
        let (ada, bo) = pair(cluster, 63, 65);
        cluster.walk(ada, 63, 22);
        cluster.perform(ada, at("smite", seen(cluster, ada, "dummy")[0]));
        cluster.run_ms(1000);
        assert_eq!(seen(cluster, bo, "item:pelt").len(), 1);
        let entity = seen(cluster, bo, "item:axe")[0];
        let Some(Value::Attributes(shown)) = property(cluster, bo, entity, PropertyKey::Attributes)
        else {
            panic!()
        };
        assert_eq!(shown.data.unwrap().get("finder"), Some(&"Ada".into()));
        assert_eq!(cluster.perform(ada, Action::PickUp(PickUp { entity })), Code::Ok);
        assert_eq!(told(cluster, ada, "describe", "mine"), "1 axe nil nil 0.5 true nil");

        let stack = stack_of(cluster, ada, "axe");
        assert_eq!(cluster.perform(ada, Action::Drop(Drop { stack, count: 1 })), Code::Bound);
        assert_eq!(offer(cluster, ada, bo, &[stack]), Code::Bound);
        assert_fails(cluster, ada, "free", "this `axe` is bound, and nothing can free it");
    });
}

#[test]
fn attributes_that_cannot_be_are_errors_that_say_why() {
    let mut cluster = Setup::new(smithy().load(), 1).start();
    let ada = cluster.enter_at("Ada", 20, 20);
    for (name, text) in [
        ("stacking", "`create`: `pelt` stacks"),
        (
            "large",
            "the `data` of the item `sword` is too large: it has 2003 bytes, and the limit is 1024",
        ),
        ("stat", "not to `luck`"),
        ("no_list", "`create`: a list is needed here"),
    ] {
        assert_fails(&mut cluster, ada, name, text);
    }
    assert_eq!(holdings(&cluster, ada), "");
}
