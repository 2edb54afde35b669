//! `tessera store bench`.

use std::{fs, process::Stdio};

use rustix::process::Signal;
use tessera_test_postgres::{PASSWORD, Postgres};

use crate::{
    harness::{Sandbox, eventually, is_running, signal},
    refusals::check,
};

const BENCH: &str = "store bench --characters 30 --seconds 1";

/// A run leaves a clean world, which a second run refuses.
#[track_caller]
fn check_run(sandbox: &Sandbox, database: &str, refusal: &str) {
    let report = sandbox.json(&format!("{BENCH} --db-workers 2 {database}"));
    let figure = |pointer| report.pointer(pointer).unwrap().as_f64().unwrap();
    assert!(figure("/transactions") > figure("/transactions_per_s") * 2.0 / 3.0, "{report}");
    assert!(figure("/transactions_per_s") > 0.0 && figure("/saves_per_s") > 0.0, "{report}");
    assert!(figure("/latency_ms/p50") <= figure("/latency_ms/p99"), "{report}");

    let audit = sandbox.json(&format!("audit {database}"));
    assert_eq!([&audit["characters"], &audit["discrepancies"]], [30, 0]);
    assert!(audit["items"].as_u64().unwrap() >= 300, "{audit}");
    check(&mut sandbox.command(&format!("{BENCH} {database}")), 1, refusal);
    assert_eq!(sandbox.json(&format!("audit {database}")), audit);
}

#[test]
fn it_measures_sqlite() {
    check_run(&Sandbox::new(), "--database a.sqlite", "the database a.sqlite holds a world");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn it_measures_postgres() {
    let (server, sandbox) = (Postgres::start(), Sandbox::new());
    let refusal = "the database of database.url (--database) holds a world";
    check_run(&sandbox, &format!("--database {}", server.url()), refusal);

    let url = server.url().replace(PASSWORD, "shut-sesame");
    let output = sandbox.command(BENCH).args(["--database", &url]).output().unwrap();
    let text = String::from_utf8(output.stderr).unwrap();
    assert_eq!((output.status.code(), text.lines().count()), (Some(1), 1), "{text}");
    assert!(text.contains("password authentication failed") && !text.contains("sesame"), "{text}");
}

#[test]
fn bad_input_is_one_line() {
    let sandbox = Sandbox::new().with("notes.txt", "This is no database.");
    for (words, status, expected) in [
        ("--seconds 0", 2, "invalid value '0' for '--seconds <S>'"),
        ("--db-workers -1", 2, "invalid value '-1' for '--db-workers <N>'"),
        ("--database mysql://localhost/game", 2, "--database: database.url: expected a postgres"),
        ("--database notes.txt", 1, "notes.txt: it is damaged, or is no SQLite file"),
    ] {
        check(&mut sandbox.command(&format!("store bench {words}")), status, expected);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn ctrl_c_leaves_no_process_behind() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command("store bench --characters 30 --seconds 600");
    let bench = command.stderr(Stdio::piped()).spawn().unwrap();
    let worker = eventually("a db-worker runs", || {
        let threads = fs::read_dir(format!("/proc/{}/task", bench.id())).ok()?.flatten();
        let mut children = threads.flat_map(|it| fs::read_to_string(it.path().join("children")));
        children.find_map(|pids| pids.trim().parse().ok())
    });
    signal(bench.id(), Signal::INT);
    let output = bench.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(1), &b"error: interrupted\n"[..]));
    assert!(!is_running(worker));
}
