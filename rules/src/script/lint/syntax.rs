//! Parses Luau, and reads its tokens.

use std::thread;

use full_moon::{
    LuaVersion,
    ast::{Ast, Expression},
    tokenizer::{TokenReference, TokenType},
};

/// The parser recurses. Only scripts that Luau has compiled are parsed, and Luau refuses a depth
/// over 1,000. Only the part of this that is used takes memory.
const STACK_BYTES: usize = 512 << 20;
/// A parsed script takes some 400 times its size in memory, and a server parses too. So a larger
/// script, which is most likely generated data, is passed over.
const SCRIPT_BYTES_MAX: usize = 256 << 10;
/// No key or name is as long, so longer text is passed over.
const TEXT_BYTES_MAX: usize = 256;

/// Runs `work`, which parses. None if the parser has panicked, or no thread can be had.
pub fn with_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> Option<T> {
    let builder = thread::Builder::new().stack_size(STACK_BYTES);
    thread::scope(|scope| builder.spawn_scoped(scope, work).ok()?.join().ok())
}

/// None for Luau that is too long, or newer than the parser.
pub fn parse(text: &str) -> Option<Ast> {
    if text.len() > SCRIPT_BYTES_MAX {
        return None;
    }
    full_moon::parse_fallible(text, LuaVersion::luau()).into_result().ok()
}

pub fn name(token: &TokenReference) -> &str {
    if let TokenType::Identifier { identifier } = token.token_type() { identifier } else { "" }
}

pub fn line(token: &TokenReference) -> usize {
    token.token().start_position().line()
}

/// Of a string literal that means what it shows.
pub fn text(token: &TokenReference) -> Option<&str> {
    let TokenType::StringLiteral { literal, .. } = token.token_type() else { return None };
    (literal.len() <= TEXT_BYTES_MAX && !literal.contains(['\\', '\n'])).then_some(literal)
}

pub fn literal(expression: &Expression) -> Option<&str> {
    if let Expression::String(token) = expression { text(token) } else { None }
}
