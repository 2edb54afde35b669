//! What only an xlsx file can hold.

use std::io::{Cursor, Write};

use tessera_world::{Kind, World};
use zip::{ZipWriter, write::SimpleFileOptions};

use super::{check_refused, load, replacing, summary};

/// Style 1 is a percentage, 2 a date, and 3 has three digits.
const STYLES: &str = r#"<styleSheet><numFmts><numFmt numFmtId="164" formatCode="000"/></numFmts>
    <cellXfs><xf numFmtId="0"/><xf numFmtId="9"/><xf numFmtId="14"/><xf numFmtId="164"/></cellXfs>
    </styleSheet>"#;
const RELATIONS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

/// Cells have `|` between them. One that starts with `<` is XML, and `VALUE@STYLE` is a number.
fn sheet(rows: &str, merged: &[&str]) -> String {
    let cell = |text: &str| match text.split_once('@') {
        _ if text.is_empty() => "<c></c>".into(),
        _ if text.starts_with('<') => text.into(),
        Some((value, style)) => format!("<c s='{style}'><v>{value}</v></c>"),
        None => format!("<c t='inlineStr'><is><t>{text}</t></is></c>"),
    };
    let row = |row: &str| format!("<row>{}</row>", String::from_iter(row.split('|').map(cell)));
    let rows = String::from_iter(rows.lines().map(row));
    let merged = String::from_iter(merged.iter().map(|it| format!("<mergeCell ref='{it}'/>")));
    format!("<worksheet><sheetData>{rows}</sheetData><mergeCells>{merged}</mergeCells></worksheet>")
}

fn workbook(sheets: &[(&str, String)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let mut add = |path: &str, text: &str| {
        zip.start_file(path, SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    };
    let link = |id: &str, kind: &str, target: &str| {
        format!("<Relationship Id='{id}' Type='{RELATIONS}/{kind}' Target='{target}'/>")
    };
    let (mut names, mut links) = (String::new(), link("styles", "styles", "styles.xml"));
    for (name, xml) in sheets {
        names += &format!("<sheet name='{name}' r:id='{name}'/>");
        links += &link(name, "worksheet", &format!("worksheets/{name}.xml"));
        add(&format!("xl/worksheets/{name}.xml"), xml);
    }
    let root = link("root", "officeDocument", "xl/workbook.xml");
    add("_rels/.rels", &format!("<Relationships>{root}</Relationships>"));
    add("xl/_rels/workbook.xml.rels", &format!("<Relationships>{links}</Relationships>"));
    let head = format!("<workbook xmlns:r='{RELATIONS}'>");
    add("xl/workbook.xml", &format!("{head}<sheets>{names}</sheets></workbook>"));
    add("xl/styles.xml", STYLES);
    zip.finish().unwrap().into_inner()
}

fn single(rows: &str, merged: &[&str]) -> Vec<u8> {
    workbook(&[("Sheet1", sheet(rows, merged))])
}

#[test]
fn a_cell_means_what_it_shows() {
    let rows = "Buffs\n\nkey|name|seconds|speed_percent|heal|hides|damage
7@3|123@0|1.125@0|2@1|<c><f>100*1.1</f><v>110.00000000000001</v></c>|<c t='b'><v>1</v></c>|\
<c t='str'><f>T(0)</f><v></v></c>";
    let world = load("buffs.xlsx", single(rows, &["A1:F1"]));
    let [buff] = &world.buffs[..] else { panic!() };
    assert_eq!((&buff.key[..], &buff.name[..], buff.duration_ms), ("007", "123", 1125));
    assert_eq!((buff.speed_percent, buff.heal, buff.hides, buff.damage), (200, 110, true, 0));
}

#[test]
fn cells_that_are_merged_down_a_column_share_their_value() {
    let loot = single("key|item|chance\na|gold|0.07@1\n|gold|", &["A2:A3", "C2:C3"]);
    let content = replacing([("loot.xlsx", &loot[..]), ("monsters.csv", b"key,loot\nrat,a")]);
    let world = World::load(&content).unwrap();
    let Kind::Monster(rat) = &world[world.archetype_id("rat").unwrap()].kind else { panic!() };
    assert_eq!(Vec::from_iter(rat.loot.iter().map(|it| it.chance)), [0.07; 2]);
}

#[test]
fn the_sheet_is_the_one_with_the_tables_name_or_the_only_one_with_a_header() {
    let [a, b, notes] = ["key\na", "key\nb", "Read me"].map(|rows| sheet(rows, &[]));
    for sheets in
        [[("Notes", notes), ("Data", b.clone())], [("Old", a.clone()), ("BUFFS", b.clone())]]
    {
        assert_eq!(load("buffs.xlsx", workbook(&sheets)).buffs[0].key, "b");
    }
    let expected = ": the sheets \"Old\" and \"New\" both have a `key` column";
    check_refused("buffs.xlsx", workbook(&[("Old", a), ("New", b)]), expected);
}

#[test]
fn what_has_no_sure_value_is_refused() {
    let date = "`count` must be a number or [LEAST, MOST], not the date or time \"2027-02-05\"";
    for (cell, expected) in [
        ("46423@2", date),
        ("<c t='e'><f>1/0</f><v>#DIV/0!</v></c>", "its formula gives the error \"#DIV/0!\""),
        ("<c><f>1+1</f><v></v></c>", "its formula has no saved value"),
        ("1@1", "`count` must be a whole number"),
    ] {
        let bytes = single(&format!("key|item|count\na|gold|{cell}"), &[]);
        check_refused("loot.xlsx", bytes, &format!(":2: cell C2: {expected}"));
    }
    let section = single("key|name\nWeapons\naxe|Axe", &["A2:B2"]);
    check_refused("items.xlsx", section, ":2: cell A2: this cell is merged across columns");
    check_refused("items.xlsx", "key,name", ": this cannot be read as an xlsx workbook");
}

#[test]
fn a_small_file_cannot_take_much_memory() {
    let corner = "key\n<c r='XFD1048576'><v>1</v></c>";
    let expected = ":1048576: cell XFD1048576: \"1\" is under no heading";
    check_refused("items.xlsx", single(corner, &[]), expected);
    let copied = single(&format!("key|name\na|{}", "x".repeat(1 << 20)), &["B2:B1048576"]);
    check_refused("items.xlsx", copied, ":65: cell B65: a sheet holds at most 64 MiB of text");

    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file("0", SimpleFileOptions::default()).unwrap();
    zip.write_all(&vec![b' '; 1 << 20]).unwrap();
    let mut zip = ZipWriter::new_append(zip.finish().unwrap()).unwrap();
    (1..=128).for_each(|copy| zip.deep_copy_file("0", &copy.to_string()).unwrap());
    let expected = ": it unpacks to more than the limit of 128 MiB";
    check_refused("items.xlsx", zip.finish().unwrap().into_inner(), expected);
}

/// LibreOffice 7.4 saved the workbook, and exported the CSV with German settings. The workbook has a
/// sheet of notes, a merged title, shared strings and formulas.
#[test]
fn what_libreoffice_saves_reads_as_its_toml() {
    let toml = "slow = { name = '123', seconds = 2.5, speed_percent = 50 }
        [007]\nname = 'Épée, \"fine\"'\nseconds = 1.125\nspeed_percent = 200\nheal = 1110
        hides = true\ntags = ['a', 'b']";
    let csv =
        "Buffs of the game;;;;;;;\n;;;;;;;\nKey;Name;Seconds;Speed Percent;Heal;Hides;Tags;# why
007;\"Épée, \"\"fine\"\"\";1,125;200\u{a0}%;1.110;WAHR;a, b;#DIV/0!
slow;123;2,5;50\u{a0}%;;FALSCH;;2027-02-05\n";
    let expected = summary(&load("buffs.toml", toml));
    assert_eq!(summary(&load("buffs.xlsx", include_bytes!("libreoffice.xlsx"))), expected);
    assert_eq!(summary(&load("buffs.csv", csv)), expected);
}

#[test]
fn a_merged_value_replaces_those_that_it_hides() {
    let buffs = single("key|name|heal\na|#1|5@0\nb||50@0", &["B2:B3", "C2:C3"]);
    let world = load("buffs.xlsx", buffs);
    assert_eq!(
        Vec::from_iter(world.buffs.iter().map(|it| (&it.name[..], it.heal))),
        [("#1", 5); 2]
    );
}
