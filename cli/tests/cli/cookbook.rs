//! Runs each recipe of `docs/cookbook.md` in a new world of its own, with the recipe's test.

use std::{fs::OpenOptions, io::Write};

use crate::harness::Sandbox;

const COOKBOOK: &str = include_str!("../../../docs/cookbook.md");
/// It describes the demo, whose `tests/targets.luau` checks it.
const NOT_A_RECIPE: &str = "Who may target whom";

/// Each example's path, which its first line gives, and its text.
fn examples(recipe: &str) -> Vec<(&str, &str)> {
    let mut examples = Vec::new();
    for block in recipe.split("```").skip(1).step_by(2) {
        let (language, text) = block.split_once('\n').unwrap();
        let comment = match language {
            "luau" => "-- ",
            "toml" => "# ",
            _ => panic!("a recipe has only Luau and TOML examples"),
        };
        let path = text.lines().next().and_then(|line| line.strip_prefix(comment));
        examples.push((path.unwrap_or_else(|| panic!("no file is named in:\n{text}")), text));
    }
    examples
}

#[test]
fn every_recipe_passes_its_test() {
    let (opening, recipes) = COOKBOOK.split_once("\n## ").unwrap();
    assert!(!opening.contains("```lua"), "an example outside a recipe would not be run");
    for recipe in recipes.split("\n## ") {
        let (title, examples) = (recipe.lines().next().unwrap(), examples(recipe));
        if title == NOT_A_RECIPE && examples.is_empty() {
            continue;
        }
        let Some((test_path, test)) = examples.last().filter(|it| it.0.starts_with("tests/"))
        else {
            panic!("{title:?} must end with a test");
        };
        let sandbox = Sandbox::new();
        assert_eq!(sandbox.run("new kitchen").0, 0);
        for (path, text) in &examples {
            let path = sandbox.path("kitchen").join(path);
            let mut file = OpenOptions::new().create(true).append(true).open(path).unwrap();
            file.write_all(text.as_bytes()).unwrap();
        }
        let report = sandbox.json(&format!("test kitchen {test_path}"));
        assert_eq!(report["passed"], test.matches("t.test(").count(), "{title}");
    }
}
