//! `game.warn`, by which a script says, as it loads, that something is doubtful.

use mlua::{Lua, Table};
use tessera_world::FileError;

use super::{
    errors::{find_script, one_line, shorten},
    fail,
    loading::with_loading,
};

/// Further ones are dropped, so that a loop cannot fill the memory.
const WARNINGS_MAX: usize = 1000;

pub fn add_function(lua: &Lua, game: &Table) -> mlua::Result<()> {
    let warn = |lua: &Lua, (text, level): (String, Option<usize>)| {
        let noted = with_loading(|loading| {
            let place = |level| {
                lua.inspect_stack(level, |frame| {
                    let script = find_script(loading.world, &frame.source().short_src?)?;
                    Some((script, frame.current_line()?))
                })?
            };
            let message = one_line(&shorten(&text));
            let warning = match place(level.unwrap_or(1)).or_else(|| place(1)) {
                Some((script, line)) => FileError::at(&script.shown_path, line, message),
                None => FileError::new("scripts", message),
            };
            let warnings = &mut loading.declared.borrow_mut().warnings;
            if warnings.len() < WARNINGS_MAX {
                warnings.insert(warning);
            }
        });
        noted.map_or_else(|| fail("`warn` can be called only as the scripts load"), Ok)
    };
    game.raw_set("warn", lua.create_function(warn)?)
}
