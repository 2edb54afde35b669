//! Reads Luau's errors: where in the scripts each arose, and what it says.

use mlua::{Error, Function};
use tessera_world::{FileError, Script, World};

use super::lint::{Nils, Outline};

const MESSAGE_CHARS_MAX: usize = 1000;
const FRAMES_MAX: usize = 12;

/// An error, taken apart.
pub struct Fault<'a> {
    place: Option<(&'a Script, usize)>,
    message: String,
    /// The innermost first.
    stack: Vec<String>,
}

impl<'a> Fault<'a> {
    pub fn of(world: &'a World, error: &Error) -> Self {
        let (mut cause, mut traceback) = (error, "");
        while let Error::CallbackError { cause: inner, traceback: deeper } = cause {
            (cause, traceback) = (inner, deeper);
        }
        let text = match cause {
            Error::SyntaxError { message, .. } | Error::RuntimeError(message) => message.clone(),
            Error::MemoryError(_) => "it was stopped for taking too much memory".into(),
            // Tessera's own functions say which argument is wrong.
            Error::BadArgument { cause, .. } if let Error::RuntimeError(message) = &**cause => {
                message.clone()
            }
            other => other.to_string().replace("runtime error: ", ""),
        };
        let (text, traceback) =
            text.rsplit_once("\nstack traceback:").unwrap_or((&text, traceback));
        let frames = traceback.lines().map(str::trim).filter(|it| split_place(world, it).is_some());
        let stack = Vec::from_iter(frames.take(FRAMES_MAX).map(str::to_owned));
        let (place, message) = match split_place(world, text) {
            Some((place, message)) => (Some(place), message),
            None => (stack.first().and_then(|frame| Some(split_place(world, frame)?.0)), text),
        };
        let mut message = shorten(message);
        if message.contains("readonly table") {
            message += ": tables are frozen once the scripts have loaded, so keep it in a variable";
        }
        Self { place, message, stack }
    }

    pub fn new(message: String) -> Self {
        Self { place: None, message, stack: Vec::new() }
    }

    /// If a nil was called or indexed, adds what that was.
    pub fn naming_nil(mut self, nils: &mut Nils, outline: &Outline) -> Self {
        if let Some(what) = self.place.and_then(|at| nils.explain(outline, at, &self.message)) {
            self.message = shorten(&format!("{}: {what}", self.message));
        }
        self
    }

    /// Where it names no place, it takes that of the function.
    pub fn or_at(self, world: &'a World, function: &Function) -> Self {
        let defined = || {
            let info = function.info();
            Some((find_script(world, &info.short_src?)?, info.line_defined?))
        };
        Self { place: self.place.or_else(defined), ..self }
    }

    /// Where it is, and all about it.
    pub fn describe(&self) -> (String, String) {
        let place = self.place.map_or("scripts".into(), |(it, line)| format!("{}:{line}", it.path));
        let stack = String::from_iter(self.stack.iter().map(|frame| format!(" | {frame}")));
        let text = format!("{place}: {}{stack}", self.message);
        (place, text)
    }

    /// `script` is blamed if it names no place.
    pub fn into_file_error(self, script: &Script) -> FileError {
        let message = one_line(&self.message);
        match self.place {
            Some((script, line)) => FileError::at(&script.shown_path, line, message),
            None => FileError::new(&script.shown_path, message),
        }
    }
}

pub fn is_out_of_memory(error: &Error) -> bool {
    match error {
        Error::CallbackError { cause, .. } => is_out_of_memory(cause),
        other => matches!(other, Error::MemoryError(_)),
    }
}

pub fn find_script<'a>(world: &'a World, path: &str) -> Option<&'a Script> {
    world.scripts.iter().find(|script| script.path == path)
}

/// Of text that starts `FILE:LINE:`.
fn split_place<'a, 'b>(world: &'a World, text: &'b str) -> Option<((&'a Script, usize), &'b str)> {
    let (path, rest) = text.split_at(text.find(".luau:")? + ".luau".len());
    let (line, rest) = rest[1..].split_once(':')?;
    Some(((find_script(world, path)?, line.parse().ok()?), rest.trim_start()))
}

pub fn shorten(text: &str) -> String {
    text.chars().take(MESSAGE_CHARS_MAX).collect()
}

/// A message may hold a player's text, which must not pass for another line of the log.
pub fn one_line(text: &str) -> String {
    let plain = |it: char| if it.is_control() { it.escape_default().collect() } else { it.into() };
    text.chars().map::<String, _>(plain).collect()
}
