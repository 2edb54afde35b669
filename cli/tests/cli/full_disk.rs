//! A cluster whose disk fills while people play.

#[path = "../../../db-worker/src/tests/small_disk.rs"]
mod small_disk;

use rustix::process::Signal;
use tessera_client::{Error, proto::ResultCode};

use self::small_disk::SmallDisk;
use crate::{
    harness::{Cluster, Sandbox, eventually},
    player::Player,
};

const SCRIPT: &str = r#"
local game = require("@tessera")
game.on_request("earn", { per_second = 100 }, function(player)
    player:transact({ give = { gold = 1 } })
end)"#;

/// False if it is refused for want of room.
fn earn(player: &mut Player) -> bool {
    player.act(async |client| match client.request("earn", []).await {
        Err(Error::Rejected(ResultCode::StorageFull)) => Ok(false),
        other => other.map(|_| true),
    })
}

fn gold(player: &mut Player) -> i64 {
    player.until(|client, _| Some(client.inventory()?.gold))
}

#[test]
#[ignore = "needs root, to mount a tmpfs"]
fn valuables_are_refused_and_play_goes_on_until_there_is_room() {
    SmallDisk::with(|disk| {
        let sandbox = Sandbox::new();
        assert!(sandbox.command("new w").output().unwrap().status.success());
        let sandbox = sandbox.with("w/scripts/earn.luau", SCRIPT);
        let data = format!("--data {}", disk.folder.display());
        let dev = format!("dev --world w --bodies passable {data}");
        let mut cluster = Cluster::start(&sandbox, &dev);
        let mut ada = Player::enter(cluster.game(), "Ada");
        assert!(earn(&mut ada));
        let mut earned = gold(&mut ada);

        disk.fill();
        eventually("a valuable is refused", || {
            let is_done = earn(&mut ada);
            earned += i64::from(is_done);
            (!is_done).then_some(())
        });
        disk.fill();
        let moved = ada.position().cell().offset(1, 0).centre();
        ada.act(async |client| client.move_to(moved).await);
        ada.until(|client, _| (client.position()? == moved).then_some(()));
        assert!(!earn(&mut Player::enter(cluster.game(), "Bob")) && !earn(&mut ada));
        assert_eq!(gold(&mut ada), earned);
        let output =
            sandbox.command(&format!("backup {} {data}", disk.folder.join("b").display())).output();
        assert_eq!(output.unwrap().status.code(), Some(1));
        assert!(!disk.folder.join("b").exists());
        // The db-worker looks at the disk every 2 s.
        eventually("it is logged", || cluster.log().contains("disk is full").then_some(()));
        assert!(cluster.end(Signal::TERM).success());
        let log = cluster.log();
        assert!(log.lines().count() == 1 && log.contains("disk is full"), "{log}");

        let cluster = Cluster::start(&sandbox, &dev);
        let mut ada = Player::enter(cluster.game(), "Ada");
        assert_eq!((earn(&mut ada), gold(&mut ada), ada.position()), (false, earned, moved));
        disk.make_room();
        eventually("valuables are taken again", || earn(&mut ada).then_some(()));
        assert_eq!(gold(&mut ada), earned + 1);
        eventually("it is logged", || cluster.log().contains("has room again").then_some(()));
        assert_eq!(sandbox.json(&format!("audit {data}"))["discrepancies"], 0);
    });
}
