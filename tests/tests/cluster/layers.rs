//! The shape of the two cores. Each `core/mod.rs` lists its modules from top to bottom, and this holds
//! the code to that list.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

use syn::{Item, Type, UseTree};

/// A type whose methods are spread wider than this hides how its parts depend on each other.
const FILES_PER_TYPE_MAX: usize = 12;

fn cores() -> [PathBuf; 2] {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    ["gateway", "zone-node"].map(|service| root.join(service).join("src/core"))
}

/// Each file's items, by its module's path from `folder`.
fn modules(folder: &Path, parent: &[String]) -> Vec<(Vec<String>, Vec<Item>)> {
    let read = |entry: std::io::Result<fs::DirEntry>| {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap().to_owned();
        let module = if name == "mod" { parent.to_vec() } else { [parent, &[name]].concat() };
        if path.is_dir() {
            return modules(&path, &module);
        }
        if path.extension().is_none_or(|it| it != "rs") {
            return Vec::new();
        }
        vec![(module, syn::parse_file(&fs::read_to_string(path).unwrap()).unwrap().items)]
    };
    fs::read_dir(folder).unwrap().flat_map(read).collect()
}

/// The paths that a `use` imports, continuing from `path`.
fn imports(tree: &UseTree, mut path: Vec<String>) -> Vec<Vec<String>> {
    match tree {
        UseTree::Group(group) => {
            return group.items.iter().flat_map(|it| imports(it, path.clone())).collect();
        }
        UseTree::Path(step) => {
            match step.ident.to_string() {
                name if name == "crate" => path.clear(),
                name if name == "super" => _ = path.pop(),
                name if name == "self" => {}
                name => path.push(name),
            }
            return imports(&step.tree, path);
        }
        UseTree::Name(name) => path.push(name.ident.to_string()),
        UseTree::Rename(rename) => path.push(rename.ident.to_string()),
        UseTree::Glob(_) => path.push("*".into()),
    }
    vec![path]
}

#[test]
fn a_module_uses_only_those_that_are_listed_below_it() {
    for core in cores() {
        let list = fs::read_to_string(core.join("mod.rs")).unwrap();
        let rows = list.lines().filter_map(|line| line.strip_prefix("//! | `")?.split('`').next());
        let layers = Vec::from_iter(rows);
        let layer_of = |name: &str| {
            let layer = layers.iter().position(|it| *it == name);
            layer.unwrap_or_else(|| panic!("{core:?} does not list a module `{name}`"))
        };
        for (module, items) in modules(&core, &["core".into()]) {
            let Some(layer) = module.get(1).map(|name| layer_of(name)) else { continue };
            for item in items {
                let Item::Use(item) = item else { continue };
                for path in imports(&item.tree, module.clone()) {
                    if path[0] == "core" {
                        assert!(layer_of(&path[1]) >= layer, "{core:?}: {module:?} uses {path:?}");
                    }
                }
            }
        }
    }
}

#[test]
fn no_type_has_its_methods_in_more_than_a_dozen_files() {
    for core in cores() {
        let mut files = BTreeMap::<String, BTreeSet<_>>::new();
        for (module, items) in modules(core.parent().unwrap(), &[]) {
            for item in items {
                if let Item::Impl(block) = item
                    && let Type::Path(name) = *block.self_ty
                {
                    let name = name.path.segments.last().unwrap().ident.to_string();
                    files.entry(name).or_default().insert(module.clone());
                }
            }
        }
        let (name, widest) = files.iter().max_by_key(|(_, files)| files.len()).unwrap();
        assert!(widest.len() <= FILES_PER_TYPE_MAX, "{name} has methods in {widest:?}");
    }
}
