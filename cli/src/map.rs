//! `tessera map`: looks at map files.

use std::{
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
};

use clap::{Args, Subcommand};
use serde_json::json;
use tessera_world::map;

use crate::picture::Picture;

#[derive(Subcommand)]
pub enum Command {
    /// Read a map, and print its size and how many cells are walkable
    Info(Info),
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Info(info) => info.run(),
        }
    }
}

#[derive(Args)]
pub struct Info {
    /// A map in any supported format
    file: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Draw the map into this PNG file
    #[arg(long, value_name = "OUT")]
    png: Option<PathBuf>,
}

impl Info {
    fn run(self) -> anyhow::Result<ExitCode> {
        let grid = map::read(&self.file)?;
        if let Some(png) = &self.png {
            Picture::of(&grid).save(png)?;
        }
        let (width, height, walkable) = (grid.width(), grid.height(), grid.walkable_count());
        let mut out = io::stdout();
        if self.json {
            writeln!(out, "{}", json!({ "width": width, "height": height, "walkable": walkable }))?;
        } else {
            let percent = 100.0 * walkable as f64 / f64::from(width * height);
            writeln!(out, "{width} x {height} cells, {walkable} walkable ({percent:.1}%)")?;
        }
        Ok(ExitCode::SUCCESS)
    }
}
