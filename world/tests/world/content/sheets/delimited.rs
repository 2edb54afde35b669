//! The forms that a CSV or TSV file takes.

use super::{check_errors, check_refused, load, replacing, summary};

const CLEAN: &str = "key,name,speed,health\nbat,Bät,2.5,7\nrat,\"Rat, \"\"big\"\"\",,1500\n";

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let toml = "bat = { name = 'Bät', speed = 2.5, health = 7 }
        rat = { name = 'Rat, \"big\"', health = 1500 }";
    let expected = summary(&load("monsters.toml", toml));
    let tabs = "key\tname\tspeed\thealth\r\nbat\tBät\t2.5\t7\r\nrat\tRat, \"big\"\t\t1500\r\n";
    let utf16 = format!("\u{feff}{tabs}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let german = "key;name;speed;health\nbat;Bät;2,5;7\nrat;\"Rat, \"\"big\"\"\";;1.500";
    let texts = [
        CLEAN.into(),
        tabs.into(),
        german.into(),
        format!("sep=;\n{german}"),
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', ",,\n\n,,,,,\n"),
        CLEAN.replace('\n', "\n,").replace("key", ",key"),
        CLEAN.replace("key,name,speed,health", " KEY ,Name\u{a0},SPEED,Health"),
        CLEAN.replace("bat,Bät,2.5,7", " bat , \"Bät\" ,\"2.5\" , 7.0"),
        CLEAN.replace('ä', "a\u{308}"),
        CLEAN.replace("health", "health,Remarks").replace(",7", ",7,ask Jo"),
        CLEAN.replace("1500", "\"1,500\""),
        CLEAN
            .replace("health\n", "health,# Notes\n# Animals, all of them\n")
            .replace(",7", ",7,ask Jo"),
        CLEAN.replace("\nrat", "\nkey,name,speed,health\nrat"),
        format!("Monsters; the key ones,,,\nVersion,3\n\nId,Shown as,Cells a second\n{CLEAN}"),
        "health,key,speed,name\n1500,rat,,\"Rat, \"\"big\"\"\"\n7,bat,2.5,Bät".into(),
    ];
    for bytes in texts.into_iter().map(String::into_bytes).chain([utf16]) {
        for path in ["monsters.csv", "monsters.tsv"] {
            let shown = String::from_utf8_lossy(&bytes);
            assert_eq!(summary(&load(path, &bytes)), expected, "{shown}");
        }
    }
}

#[test]
fn only_a_key_or_a_lone_cell_makes_its_row_a_note() {
    let world = load("buffs.csv", "name,key\n# Good ones,\n#1 fan,fan\nOld,#old");
    assert_eq!(Vec::from_iter(world.buffs.iter().map(|it| &it.name[..])), ["#1 fan"]);
}

#[test]
fn a_tsv_file_may_have_no_quoting() {
    let world = load("items.tsv", "key\tname\na\t\"Lucky\" coin\nb\t\"Open");
    assert_eq!([&world.items[0].name, &world.items[1].name], ["\"Lucky\" coin", "\"Open"]);
}

#[test]
fn a_header_alone_is_an_empty_table_but_a_failed_export_is_not() {
    assert_eq!(load("buffs.csv", "key,name\n").buffs.len(), 0);
    check_refused("buffs.csv", "", ": there is no header");
}

#[test]
fn a_fault_is_named_with_its_cell() {
    for (text, expected) in [
        ("id,name\na,A", ": there is no header"),
        ("key,stack\na,2\nTotal,2", ":3: cell A3: \"Total\" looks like a row of sums"),
        (
            "a,5\nkey,stack\nz,2",
            ":1: this looks like an entry, but the header is below it in row 2",
        ),
        ("key,stack,Stack\na,1,2", ":1: cell C1: \"Stack\" is already the heading of column B"),
        ("key,bonus.\na,1", ":1: cell B1: a heading is 1 to 4 names"),
        ("Items\nkey,stak\na,1\nb,2", ":2: cell B2: unknown key \"stak\""),
        ("key,slot,bonus.atack\na,b,1\nb,b,2", ":1: cell C1: unknown key \"atack\""),
        ("key\na\nb\na", ":4: cell A4: \"a\" is already the key of row 2"),
        ("key,name\nWeapons,\naxe,Axe\nore,", ":2: cell A2: \"Weapons\" looks like a title"),
        ("key,name\n,Axe", ":2: cell A2: `key` is empty"),
        ("key,name\nan axe,Axe", ":2: \"an axe\" must be 1 to 64 letters"),
        ("key,,name\na,5,A", ":2: cell B2: \"5\" is under no heading"),
        ("key,name,slot\na,A,\nb,Big, heavy,", ":3: this row has more cells than the header"),
        ("key,#\na,\"open\nb,", ":2: cell B2: the quotes here do not enclose the cell"),
        ("key,#\na,\"open\nb,\"shut\"", ":2: cell B2: the quotes here do not enclose the cell"),
        ("key,name\na,#N/A", ":2: cell B2: its formula gives the error \"#N/A\""),
        ("key,name\n#REF!,A", ":2: cell A2: its formula gives the error \"#REF!\""),
        ("key,bonus,bonus.mana\na,{},1", ":2: cell C2: this row also gives \"bonus\" as a whole"),
        ("key,slot,bonus\na,b,5", ":2: cell C2: `bonus` must be a table in TOML, or columns named"),
        ("key,#,stack\r\na,\"one\r\ntwo\",1\r\n\r\nb,,0", ":4: cell C4: `stack` must be a whole"),
    ] {
        check_refused("items.csv", text, expected);
    }
    check_refused("items.csv", b"key,name\na,\xe9p\xe9e", ":2: this is not UTF-8 text");
    let wide = String::from_iter((0..1024).map(|it| format!(",data.{it}")));
    check_refused("items.csv", format!("key{wide}"), ":1: cell AMK1: a sheet has at most 1024");
}

#[test]
fn a_heading_that_fits_two_stats_is_refused() {
    let content = replacing([("stats.toml", "[Str]\n[str]"), ("classes.csv", "key,str\nhero,1")]);
    check_errors(&content, &["classes.csv:1: cell B1: this heading fits both `Str` and `str`"]);
}

#[test]
fn with_tabs_another_column_never_makes_a_thousand_one() {
    assert_eq!(load("buffs.tsv", "key\theal\tseconds\na\t1,000\t2.5").buffs[0].heal, 1000);
    let refused = super::replacing([("buffs.tsv", &b"key\theal\ttags\na\t1,000\t1,2"[..])]);
    super::check_errors(&refused, &["buffs.tsv:2: cell B2: "]);
}
