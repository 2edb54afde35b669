//! Small worlds, written as the files that a studio would write.

use std::collections::BTreeMap;

use tessera_world::{Cell, Grid, World, content::Content};

/// One space, `field`, in zones of 32 cells. Players walk 5 cells a second.
pub struct TestWorld {
    files: BTreeMap<String, String>,
    spawners: usize,
}

impl TestWorld {
    pub fn open(width: u32, height: u32, view_range_cells: u32) -> Self {
        Self::on(&Grid::from_fn(width, height, |_| true), view_range_cells)
    }

    pub fn on(grid: &Grid, view_range_cells: u32) -> Self {
        let world = format!(
            r#"name = "Test"
            zone_cells = 32
            start.class = "walker"
            start.space = "field"
            spaces.field.map = "field.map"
            spaces.field.view_range = {view_range_cells}
            "#
        );
        Self { files: BTreeMap::new(), spawners: 0 }
            .add("world.toml", &world)
            .add("classes.toml", "walker = { name = 'Walker', speed = 5 }")
            .add(
                "monsters.toml",
                "statue = { name = 'Statue', speed = 0, wander_range = 0, wander_seconds = 1 }",
            )
            .add(
                "monsters.toml",
                "rat = { name = 'Rat', speed = 4, wander_range = 12, wander_seconds = 2 }",
            )
            .map("field.map", grid)
    }

    /// Appends lines to a file.
    pub fn add(mut self, file: &str, text: &str) -> Self {
        self.files.entry(file.into()).or_default().extend([text, "\n"]);
        self
    }

    /// In place of all that the file had.
    pub fn set(mut self, file: &str, text: &str) -> Self {
        self.files.remove(file);
        self.add(file, text)
    }

    /// With `new` in place of the `old` that the file has.
    pub fn replace(self, file: &str, old: &str, new: &str) -> Self {
        assert!(self.files[file].contains(old), "{file} has no {old:?}");
        let text = self.files[file].replace(old, new);
        self.set(file, &text)
    }

    pub fn map(self, file: &str, grid: &Grid) -> Self {
        let mut text =
            format!("type octile\nheight {}\nwidth {}\nmap", grid.height(), grid.width());
        for cell in grid.area().cells() {
            text.extend((cell.x == 0).then_some('\n'));
            text.push(if grid.is_walkable(cell) { '.' } else { '@' });
        }
        self.add(file, &text)
    }

    pub fn monster_at(self, monster: &str, Cell { x, y }: Cell) -> Self {
        self.spawner(monster, 1, &format!(", area = {{ x = {x}, y = {y}, width = 1, height = 1 }}"))
    }

    pub fn monsters_anywhere(self, monster: &str, count: u32) -> Self {
        self.spawner(monster, count, "")
    }

    fn spawner(mut self, monster: &str, count: u32, area: &str) -> Self {
        self.spawners += 1;
        let line = format!(
            "s{} = {{ monster = '{monster}', count = {count}, space = 'field'{area} }}",
            self.spawners
        );
        self.add("spawners.toml", &line)
    }

    pub fn load(self) -> World {
        let files = self.files.into_iter().map(|(name, text)| (name, text.into_bytes()));
        World::load(&Content::from_files(files.collect())).unwrap_or_else(|error| panic!("{error}"))
    }
}
