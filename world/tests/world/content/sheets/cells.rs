//! What a cell's text means.

use std::ops::RangeInclusive;

use tessera_world::{Kind, World};

use super::{check_refused, load, replacing};

#[test]
fn a_whole_number_may_have_its_thousands_marked() {
    for (delimiter, cell, expected) in [
        (',', "1,234", 1234),
        (',', "5,000", 5000),
        (';', "1.234", 1234),
        ('\t', "1,234", 1234),
        (';', "1,234,567", 1_234_567),
        (',', "1.234.567", 1_234_567),
        (';', "1.234,00", 1234),
        (';', "1\u{202f}234", 1234),
        (';', "1'234", 1234),
        (',', "1_000", 1000),
        (',', "1E+06", 1_000_000),
        (',', "+5", 5),
    ] {
        let world = load("items.csv", format!("key{delimiter}stack\na{delimiter}\"{cell}\""));
        assert_eq!(world.items[0].stack_max, expected, "{cell}");
    }
}

#[test]
fn the_other_numbers_of_a_sheet_show_its_decimal_mark() {
    for (text, expected_ms) in [
        ("key,seconds\na,1.125\nb,0.5", 1125),
        ("key,seconds\na,1.125\nb,\"0,5\"", 1_125_000),
        ("key,seconds,pulse_seconds\na,\"1,125\",0.5", 1_125_000),
        ("key;seconds;pulse_seconds\na;1,125;0,5", 1125),
        ("key;seconds\na;1.125\nb;0.125", 1125),
        ("key,seconds\na,1.1250", 1125),
    ] {
        assert_eq!(load("buffs.csv", text).buffs[0].duration_ms, expected_ms, "{text}");
    }
}

#[test]
fn a_number_in_doubt_is_refused() {
    for (text, expected) in [
        ("key,seconds\na,1.125", "\"1.125\" may be 1.125 or 1125"),
        ("key;seconds\na;1,125", "\"1,125\" may be 1.125 or 1125"),
        ("key,seconds\na,1.125\nb,0.5\nc,\"0,5\"", "\"1.125\" may be 1.125 or 1125"),
        ("key,seconds,tags\na,1.125,\"1,2\"", "\"1.125\" may be 1.125 or 1125"),
        ("key,heal\na,1.234", "\"1.234\" may be 1.234 or 1234"),
        ("key;heal\na;5.000", "\"5.000\" may be 5 or 5000"),
        ("key,heal\na,1.23457E+11", "\"1.23457E+11\" may have lost digits"),
        ("key,heal\na,100%", "`heal` must be a whole number"),
        ("key,heal\na,\"12,34,5\"", "`heal` must be a whole number"),
        ("key,seconds\na,5 s", "`seconds` must be a number"),
        ("key,seconds\na,NaN", "`seconds` must be a number"),
        ("key,hides\na,maybe", "`hides` must be true or false"),
    ] {
        check_refused("buffs.csv", text, &format!(":2: cell B2: {expected}"));
    }
}

#[test]
fn a_flag_is_read_as_spreadsheets_write_it() {
    for (words, expected) in [("TRUE True true WAHR yes 1", true), ("FALSE Faux no 0", false)] {
        for word in words.split(' ') {
            assert_eq!(load("buffs.csv", format!("key,hides\na,{word}")).buffs[0].hides, expected);
        }
    }
}

#[test]
fn a_list_is_plain_or_toml() {
    for cell in ["a,7", "a; 7;", "a | 7", "a\n7", "['a', \"\"7\"\"]", "[a, 7]", "[“a”, “7”]"]
    {
        let world = load("buffs.csv", format!("key,tags\nx,\"{cell}\""));
        assert_eq!(world.buffs[0].tags, ["a", "7"], "{cell}");
    }
}

fn count(cell: &str) -> Result<RangeInclusive<i64>, String> {
    let loot = format!("key,item,count\na,gold,\"{cell}\"");
    let content = replacing([("loot.csv", &loot[..]), ("monsters.csv", "key,loot\nrat,a")]);
    let world = World::load(&content).map_err(|error| error.to_string())?;
    let Kind::Monster(rat) = &world[world.archetype_id("rat").unwrap()].kind else { panic!() };
    Ok(rat.loot[0].count.clone())
}

#[test]
fn a_count_is_a_number_or_a_range_but_no_date() {
    for cell in ["2-5", "2 – 5", "2..5", "2~5", "2, 5", "[2,5]"] {
        assert_eq!(count(cell), Ok(2..=5), "{cell}");
    }
    assert_eq!(count("1,500"), Ok(1500..=1500));
    assert_eq!(count("1,000-2,000"), Ok(1000..=2000));
    for cell in ["05-Feb", "Feb-05", "02. Mai", "2/5/2027", "2027-02-05"] {
        let error = count(cell).unwrap_err();
        assert!(error.starts_with("loot.csv:2: cell C2: `count`"), "{error}");
        assert!(error.contains("looks like a date; format the column as text"), "{error}");
    }
    for cell in ["5-2", "2,5", "-3", "1, 2, 3"] {
        assert!(count(cell).unwrap_err().contains("`count` must be"), "{cell}");
    }
}

#[test]
fn a_free_form_cell_is_what_it_looks_like() {
    for (cell, json) in [
        ("25", "25"),
        ("2,5", "2.5"),
        ("10%", "0.1"),
        ("1,234,567", "1234567"),
        ("True", "true"),
        ("FALSCH", "false"),
        ("[1, 'a']", r#"[1,"a"]"#),
        ("{ r = 1.0 }", r#"{"r":1}"#),
        (r#"""25"""#, r#""25""#),
    ]
    .map(|(cell, json)| (cell, json.to_owned()))
    .into_iter()
    .chain(
        ["007", "no", "#ff0000", "123e45", "a, b", "[Boss] rat"].map(|it| (it, format!("{it:?}"))),
    ) {
        let header = "key,Data.Price,client.a.b,description";
        let world = load("items.csv", format!("{header}\nore,\"{cell}\",\"{cell}\",12"));
        let details = world.entries.details("items", "ore").unwrap();
        assert_eq!(details.data.as_ref().unwrap().to_string(), format!(r#"{{"Price":{json}}}"#));
        assert_eq!(details.client, Some(format!(r#"{{"a":{{"b":{json}}}}}"#)));
        assert_eq!(details.description.as_deref(), Some("12"));
    }
    check_refused("items.csv", "key,data.a\nore,1.234", ":2: cell B2: \"1.234\" may be 1.234 or");
    check_refused("items.csv", "key,data.a\nore,[a]", ":2: cell B2: \"[a]\" is no list or table");
}
