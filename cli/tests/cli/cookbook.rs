//! Runs each recipe of `docs/cookbook.md` in a new world of its own, with the recipe's test.

use std::fs;

use crate::harness::Sandbox;

const COOKBOOK: &str = include_str!("../../../docs/cookbook.md");

/// Each example's path, which its first line gives, and its text.
fn examples(recipe: &str) -> Vec<(&str, &str)> {
    let mut examples = Vec::new();
    for block in recipe.split("```").skip(1).step_by(2) {
        let text = block.strip_prefix("luau\n").expect("a recipe has only Luau examples");
        let path = text.lines().next().and_then(|line| line.strip_prefix("-- "));
        examples.push((path.unwrap_or_else(|| panic!("no file is named in:\n{text}")), text));
    }
    examples
}

#[test]
fn every_recipe_passes_its_test() {
    let (opening, recipes) = COOKBOOK.split_once("\n## ").unwrap();
    assert!(!opening.contains("```lua"), "an example outside a recipe would not be run");
    for recipe in recipes.split("\n## ") {
        let title = recipe.lines().next().unwrap();
        let [(script_path, script), (test_path, test)] = examples(recipe)[..] else {
            panic!("{title:?} needs one script and one test");
        };
        let sandbox = Sandbox::new();
        assert_eq!(sandbox.run("new kitchen").0, 0);
        fs::write(sandbox.path("kitchen").join(script_path), script).unwrap();
        fs::write(sandbox.path("kitchen").join(test_path), test).unwrap();
        let report = sandbox.json(&format!("test kitchen {test_path}"));
        assert_eq!(report["passed"], test.matches("t.test(").count(), "{title}");
    }
}
