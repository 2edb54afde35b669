//! Translations.

use tessera_world::{World, content::Content};

use super::{check_errors, check_warnings, saved, with};

#[test]
fn a_file_translates_entries_and_phrases() {
    let text = "\u{feff}language = 'Português'
        world.name = 'Vale'
        monsters.rat = { name = 'Rato', description = '' }
        monsters.bat.name = 'Morcego'
        items.gold.name = 'Ouro'
        spawners.nest.description = 'Um segredo'
        [phrases]
        '{who} wins.' = '{who} ganha.'
        'The {who} wins.' = 'O {who} ganha. {}'
        'Later' = ''";
    let folder = saved(&[
        ("texts/pt_br.toml", text),
        ("texts/ko.toml", ""),
        ("texts/korean.toml", ""),
        ("texts/README.md", ""),
        ("spawners.toml", "nest.monster = 'rat'"),
    ]);
    let world = World::load(&Content::read_dir(folder.path()).unwrap()).unwrap();
    let [korean, portuguese] = &world.art.languages[..] else { panic!() };
    assert_eq!([&korean.code, &korean.name], ["ko", "ko"]);
    assert_eq!([&portuguese.code, &portuguese.name], ["pt-BR", "Português"]);
    let entries = portuguese.entries.iter();
    let entries =
        entries.map(|it| (it.table, &it.key[..], it.name.as_deref(), it.description.is_some()));
    assert_eq!(
        Vec::from_iter(entries),
        [
            ("items", "gold", Some("Ouro"), false),
            ("monsters", "rat", Some("Rato"), false),
            ("world", "", Some("Vale"), false)
        ]
    );
    let originals = portuguese.phrases.iter().map(|(original, _)| original);
    assert_eq!(Vec::from_iter(originals), ["The {who} wins.", "{who} wins."]);
    check_warnings(
        &world,
        &["korean.toml: this file is not read", "pt_br.toml:4: there is no monster \"bat\""],
    );
}

#[test]
fn a_sheet_translates_too() {
    let sheet = "Key;Name;Description;Text\nlanguage;Deutsch\nworld;Tal\nmonsters.rat;Ratte;Klein.\n\
        items.gold\nHello, {who}.;;;Hallo, {who}.\nmonsters.bat;Fledermaus";
    let world = World::load(&with(&[("texts/de.csv", sheet)])).unwrap();
    let [german] = &world.art.languages[..] else { panic!() };
    let names =
        german.entries.iter().map(|it| (it.table, &it.key[..], it.name.as_deref().unwrap()));
    assert_eq!(Vec::from_iter(names), [("monsters", "rat", "Ratte"), ("world", "", "Tal")]);
    assert_eq!(german.phrases, [("Hello, {who}.".into(), "Hallo, {who}.".into())]);
    assert_eq!(german.name, "Deutsch");
    check_warnings(&world, &["texts/de.csv:7: "]);
    check_errors(&with(&[("texts/de.csv", "key,name\nrat,Ratte")]), &["texts/de.csv:2: "]);
    check_errors(&with(&[("texts/de.csv", sheet), ("texts/de.toml", "")]), &["texts/de.csv: "]);
}

#[test]
fn a_fault_names_its_line() {
    for (text, error) in [
        ("item.gold.name = 'x'", "unknown key \"item\""),
        ("items.gold.title = 'x'", "unknown key \"title\""),
        ("phrases.Hello = 5", "`Hello` must be text"),
        ("phrases.'Hi {a}' = '{b}'", "the translation has {b}, but the original does not"),
        ("phrases.'{a}{b}' = 'x'", "two words in braces need some text between them"),
        ("phrases.'{a} {a}' = 'x'", "the original has the same word in braces twice"),
    ] {
        check_errors(&with(&[("texts/ko.toml", text)]), &[&format!("texts/ko.toml:1: {error}")]);
    }
    let twice = with(&[("texts/pt-BR.toml", ""), ("texts/pt_BR.toml", "")]);
    check_errors(&twice, &["texts/pt_BR.toml: another file has the language pt-BR"]);
}

#[test]
fn any_phrase_can_be_a_key_in_a_sheet() {
    let phrases = |sheet| {
        let world = World::load(&with(&[("texts/de.csv", sheet)])).unwrap();
        world.art.languages[0].phrases.len()
    };
    assert_eq!(phrases("key,text\nTotal,Summe\n#{rank},Nr. {rank}\n# A note"), 2);
    assert_eq!(phrases("key,name,text\nlanguage,Deutsch\nNot yet translated."), 0);
}
