//! An operation that is sent again gets its first result, wherever its player has gone since.

use tessera_proto::client::{Drop, PickUp, ResultCode as Code};

use crate::game::*;

fn world() -> TestWorld {
    arena().script(
        "game.on_request('die', {}, function(player) player:hurt(1000) end)
        game.on_request('dig', { per_second = 100 }, function(player)
            if player.x > 30 then return false end
            player:transact({ give = { gold = 1 } })
        end)",
    )
}

fn send(cluster: &mut Cluster, who: Who, action: &Action, operation: u64) -> Code {
    let number = cluster.command_as(who, action.clone(), operation);
    cluster.result(who, number).code()
}

#[test]
fn a_pick_up_that_was_out_of_range_stays_refused_when_it_no_longer_is() {
    twice(world, |cluster| {
        let ada = cluster.enter_with("Ada", 66, 20, &[("gold", 5)]);
        assert_eq!(cluster.perform(ada, Action::Drop(Drop { stack: 0, count: 5 })), Code::Ok);
        cluster.walk(ada, 58, 20);
        let pick_up = Action::PickUp(PickUp { entity: seen(cluster, ada, "item:gold")[0] });
        assert_eq!(send(cluster, ada, &pick_up, 7), Code::OutOfRange);
        cluster.walk(ada, 66, 20);
        assert_eq!(send(cluster, ada, &pick_up, 7), Code::OutOfRange);
        assert_eq!(holdings(cluster, ada), "");
        assert_eq!(send(cluster, ada, &pick_up, 8), Code::Ok);

        cluster.walk(ada, 58, 20);
        assert_eq!(send(cluster, ada, &pick_up, 8), Code::Ok);
        assert_eq!(holdings(cluster, ada), "5 gold");
    });
}

#[test]
fn a_drop_by_the_dead_stays_refused_and_one_by_the_living_stays_done() {
    let mut cluster = Setup::new(world().load(), 1).start();
    let ada = cluster.enter_with("Ada", 20, 20, &[("gold", 5)]);
    let drop = Action::Drop(Drop { stack: 0, count: 1 });
    assert_eq!(send(&mut cluster, ada, &drop, 7), Code::Ok);
    cluster.perform(ada, request("die", []));
    assert_eq!([7, 8].map(|it| send(&mut cluster, ada, &drop, it)), [Code::Ok, Code::Dead]);

    cluster.run_ms(10_000);
    assert_eq!(cluster.perform(ada, Action::Respawn(Default::default())), Code::Ok);
    assert_eq!([7, 8].map(|it| send(&mut cluster, ada, &drop, it)), [Code::Ok, Code::Dead]);
    assert_eq!(holdings(&cluster, ada), "4 gold");
}

#[test]
fn a_request_that_was_committed_stays_done_where_its_hook_would_refuse() {
    let mut cluster = split_at_64(world()).start();
    let (ada, dig) = (cluster.enter_at("Ada", 30, 20), request("dig", []));
    assert_eq!(send(&mut cluster, ada, &dig, 7), Code::Ok);
    cluster.walk(ada, 70, 20);
    assert_eq!([7, 8].map(|it| send(&mut cluster, ada, &dig, it)), [Code::Ok, Code::Refused]);
    cluster.walk(ada, 30, 20);
    assert_eq!([7, 8].map(|it| send(&mut cluster, ada, &dig, it)), [Code::Ok, Code::Refused]);
    assert_eq!(holdings(&cluster, ada), "1 gold");
}
