//! Compiles the `.proto` files with `protox`, so that building needs no protoc.

use std::{env, error::Error, fs, path::PathBuf};

/// Messages whose `Debug` is in `src/secrets.rs`.
const SECRETS: [&str; 6] = [
    ".tessera.client.v1.LogIn",
    ".tessera.client.v1.Resume",
    ".tessera.client.v1.ResumeToken",
    ".tessera.cluster.v1.Register",
    ".tessera.cluster.v1.SigningKey",
    ".tessera.cluster.v1.StoredPassword",
];

/// The packages that `buf breaking` checks.
const STABLE_PACKAGES: [&str; 2] = ["client", "stored"];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=tessera");
    let mut packages = vec!["client"];
    if env::var_os("CARGO_FEATURE_CLUSTER").is_some() {
        packages.extend(["cluster", "game", "stored"]);
    }
    let mut files = Vec::new();
    for package in packages {
        for entry in fs::read_dir(format!("tessera/{package}/v1"))? {
            files.push(entry?.path());
        }
    }
    files.sort();
    let mut compiler = protox::Compiler::new(["."])?;
    compiler.include_imports(true).include_source_info(true).open_files(files)?;
    check_imports(&compiler)?;
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("descriptors.bin"), compiler.encode_file_descriptor_set())?;
    fs::write(out.join("stable.rs"), mark_stable(&compiler))?;
    tonic_prost_build::configure()
        .bytes(".tessera.cluster.v1.ZoneBatch.payload")
        // Every entity has properties, and few have attributes.
        .boxed(".tessera.client.v1.Property.value.attributes")
        // Each is several times the size of any other script command.
        .boxed(".tessera.game.v1.ScriptCommand.kind.transact")
        .boxed(".tessera.game.v1.ScriptCommand.kind.transact_for_world")
        .btree_map(".")
        .skip_debug(SECRETS)
        .compile_fds(compiler.file_descriptor_set())?;
    Ok(())
}

/// Fails if a stable package imports an internal one, or if `game` imports `cluster`.
fn check_imports(compiler: &protox::Compiler) -> Result<(), String> {
    let is_stable = |file: &str| STABLE_PACKAGES.contains(&package_of(file));
    for file in compiler.file_descriptor_set().file {
        let name = file.name();
        for import in &file.dependency {
            if is_stable(name) && !is_stable(import) {
                return Err(format!("{name} must stay readable, so it cannot import {import}"));
            }
            if (package_of(name), package_of(import)) == ("game", "cluster") {
                return Err(format!("{name} is for the rules, so it cannot import {import}"));
            }
        }
    }
    Ok(())
}

/// Implements `Stable` for the messages of the stable packages.
fn mark_stable(compiler: &protox::Compiler) -> String {
    let mut code = String::new();
    for file in compiler.file_descriptor_set().file {
        let package = package_of(file.name());
        if STABLE_PACKAGES.contains(&package) {
            for message in &file.message_type {
                code += &format!("impl Stable for crate::{package}::{} {{}}\n", message.name());
            }
        }
    }
    code
}

/// For `tessera/game/v1/effect.proto`, it is `game`.
fn package_of(file: &str) -> &str {
    file.split('/').nth(1).unwrap_or_default()
}
