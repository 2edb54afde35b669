//! `tessera new`: writes a small world to start from.

use std::{
    fs,
    io::{ErrorKind, Write},
    path::PathBuf,
    process::ExitCode,
};

use anyhow::{Context, bail};

use crate::{
    library::files::{HASHES_PATH, Hashes, shipped},
    tool,
};

#[derive(clap::Args)]
pub struct Args {
    /// A folder that is empty, or is not there yet
    dir: PathBuf,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let dir = self.dir.display();
        match fs::read_dir(&self.dir).map(|mut entries| entries.next()) {
            Ok(None) => {}
            Ok(Some(_)) => bail!("{dir} is not empty; name an empty folder, or a new one"),
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            Err(error) => return Err(error).context(format!("cannot use {dir} as a folder")),
        }
        let (mut files, library) = (tessera_worlds::starter(), shipped());
        files.insert(HASHES_PATH.into(), Hashes::of(&library).to_string().into());
        files.extend(library.into_iter().map(|(path, text)| (path, text.into())));
        for (path, bytes) in &files {
            let path = self.dir.join(path);
            fs::create_dir_all(path.parent().expect("it is in the folder"))
                .and_then(|()| fs::File::create_new(&path)?.write_all(bytes))
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        let dir = dir.to_string();
        let dir = if dir.contains(' ') { format!("\"{dir}\"") } else { dir };
        tool::print(format!(
            "Wrote a world of {} files. Next:\n\n  \
            tessera check {dir}\n  tessera test {dir}\n  tessera dev --world {dir} --watch",
            files.len()
        ))?;
        Ok(ExitCode::SUCCESS)
    }
}
