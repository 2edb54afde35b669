//! The files that a world has as copies of Tessera's own, and how to tell whether one was edited.

use std::{collections::BTreeMap, fmt, fs, io::ErrorKind, path::Path};

use anyhow::Context;
use sha2::{Digest, Sha256};

/// In a world's folder. It has the hash of each file as Tessera last wrote it.
pub const HASHES_PATH: &str = ".tessera-library";
/// Release 0.1.0 wrote no hashes. These are what it would have written.
const FIRST_HASHES: &str = include_str!("0.1.0.sha256");

/// What lets an editor check `require("@tessera")` and `require("@tessera/test")`.
const EDITOR_FILES: [(&str, &str); 3] = [
    (".luaurc", "{\n  \"aliases\": { \"tessera\": \"./types/tessera\" }\n}\n"),
    ("types/tessera/init.luau", tessera_rules::SCRIPT_TYPES),
    ("types/tessera/test.luau", tessera_sandbox::runner::TEST_TYPES),
];

/// This release's texts, by their paths within a world.
pub fn shipped() -> BTreeMap<String, String> {
    let editor_files = EDITOR_FILES.map(|(path, text)| (path.into(), text.into()));
    let files = tessera_worlds::library().chain(editor_files);
    files.map(|(path, bytes)| (path, plain(&bytes))).collect()
}

/// The text without what an editor or Git changes by itself: the encoding and the line ends.
pub fn plain(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n")
}

/// `None` if there is no such file.
pub fn read(path: &Path) -> anyhow::Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        read => read.map(Some).with_context(|| format!("cannot read {}", path.display())),
    }
}

pub fn write(path: &Path, text: &str) -> anyhow::Result<()> {
    fs::create_dir_all(path.parent().expect("it is in the world's folder"))
        .and_then(|()| fs::write(path, text))
        .with_context(|| format!("cannot write {}", path.display()))
}

/// By path. They are stored as `sha256sum` prints them.
#[derive(Clone, Default, PartialEq)]
pub struct Hashes(BTreeMap<String, String>);

impl Hashes {
    pub fn of(files: &BTreeMap<String, String>) -> Self {
        Self(files.iter().map(|(path, text)| (path.clone(), hash(text))).collect())
    }

    pub fn of_first_release() -> Self {
        Self::parse(FIRST_HASHES).expect("they are well formed")
    }

    /// Empty if the world has none.
    pub fn read(world: &Path) -> anyhow::Result<Self> {
        let path = world.join(HASHES_PATH);
        Self::parse(&plain(&read(&path)?.unwrap_or_default())).map_err(|line| {
            let advice = "mend or delete the line";
            anyhow::anyhow!("{}:{line}: expected a hash and a path; {advice}", path.display())
        })
    }

    /// The error is the number of a line.
    fn parse(text: &str) -> Result<Self, usize> {
        let entry = |(line, number): (&str, usize)| {
            let (hash, path) = line.trim().split_once("  ").ok_or(number)?;
            let is_hash = hash.len() == 64 && hash.bytes().all(|it| it.is_ascii_hexdigit());
            if is_hash { Ok((path.into(), hash.into())) } else { Err(number) }
        };
        let lines = text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty());
        lines.map(entry).collect::<Result<_, _>>().map(Self)
    }

    pub fn has(&self, path: &str) -> bool {
        self.0.contains_key(path)
    }

    pub fn is_of(&self, path: &str, text: &str) -> bool {
        self.0.get(path) == Some(&hash(text))
    }

    pub fn set(&mut self, path: &str, text: &str) {
        self.0.insert(path.into(), hash(text));
    }
}

impl fmt::Display for Hashes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|(path, hash)| writeln!(f, "{hash}  {path}"))
    }
}

fn hash(text: &str) -> String {
    format!("{:x}", Sha256::digest(text))
}
