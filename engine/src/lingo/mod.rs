//! Lingo: its syntax, its values and an interpreter. It knows nothing of scores, sprites or events:
//! all of Director is behind the `World` trait.

mod ast;
mod builtins;
mod call;
mod chunks;
mod decompiler;
mod eval;
mod exec;
mod heap;
mod lexer;
mod list;
mod listing;
mod name;
mod object;
mod ops;
mod parser;
mod print;
mod value;
mod vm;

pub(crate) use ast::Script;
pub(crate) use call::{Args, run_loose, send};
pub(crate) use eval::value_of;
pub(crate) use heap::Charge;
pub(crate) use list::List;
pub(crate) use name::Name;
pub(crate) use object::Object;
pub(crate) use value::{Handle, Value};
pub(crate) use vm::{Flow, Random, Stop, Vm, World, fail};

/// A script that is not Lingo, and where.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct SyntaxError {
    /// Counted from 1.
    pub line: u32,
    /// In bytes from the start of the source.
    pub offset: usize,
    pub message: String,
}

/// Checks the syntax of a script, whose lines may end in CR, LF or both.
pub fn check(source: &str) -> Result<(), SyntaxError> {
    Script::parse("", source).map(drop)
}
