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

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=tessera");
    let mut packages = vec!["client"];
    if env::var_os("CARGO_FEATURE_CLUSTER").is_some() {
        packages.extend(["cluster", "stored"]);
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
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("descriptors.bin"), compiler.encode_file_descriptor_set())?;
    fs::write(out.join("stable.rs"), mark_stable(&compiler)?)?;
    tonic_prost_build::configure()
        .bytes(".tessera.cluster.v1.ZoneBatch.payload")
        .btree_map(".")
        .skip_debug(SECRETS)
        .compile_fds(compiler.file_descriptor_set())?;
    Ok(())
}

/// Implements `Stable` for the messages that `buf breaking` checks. None may hold any other.
fn mark_stable(compiler: &protox::Compiler) -> Result<String, String> {
    let stable_package = |file: &str| {
        ["client", "stored"].into_iter().find(|it| file.starts_with(&format!("tessera/{it}/")))
    };
    let mut code = String::new();
    for file in compiler.file_descriptor_set().file {
        let Some(package) = stable_package(file.name()) else { continue };
        if let Some(import) = file.dependency.iter().find(|it| stable_package(it).is_none()) {
            return Err(format!(
                "{} must stay readable, so it cannot import {import}",
                file.name()
            ));
        }
        for message in &file.message_type {
            code += &format!("impl Stable for crate::{package}::{} {{}}\n", message.name());
        }
    }
    Ok(code)
}
