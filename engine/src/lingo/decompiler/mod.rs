//! Bytecode to the syntax tree that the parser also makes, so that one interpreter runs both.
//!
//! Director compiles each construct in one way, so the jumps of a handler are matched against those
//! patterns. A handler that fits none becomes one that fails when it is called.

mod control;
mod entities;
mod instructions;
mod stack;

use std::cell::Cell;
use std::collections::BTreeSet;
use std::rc::Rc;

use super::ast::{Action, Block, Handler, Script, Statement};
use super::{Name, listing};
use crate::movie::{Bytecode, Routine};
use instructions::Instruction;

/// The error completes "cannot be decompiled: ".
type Read<T> = Result<T, String>;

impl Script {
    /// Errors point into `source`, if that has the same statements. Else they point into a listing
    /// that is made of the tree.
    pub fn decompile(name: &str, code: &Bytecode, source: &str) -> Self {
        let mut script = tree(name, code);
        let written = (!source.is_empty()).then(|| Self::parse_leniently(name, source));
        if !written.is_some_and(|written| listing::take_places(&mut script, &written)) {
            listing::write(&mut script);
        }
        script
    }
}

fn tree(name: &str, code: &Bytecode) -> Script {
    let mut script = Script {
        name: name.into(),
        globals: names(code, &code.globals),
        properties: names(code, &code.properties),
        is_factory: code.name != Bytecode::NO_NAME,
        ..Script::default()
    };
    if script.is_factory {
        script.properties.retain(|it| it.key() != "me");
    }
    let room = Cell::new(code.room());
    for routine in &code.routines {
        let mut reading = Reading {
            code,
            routine,
            instructions: Vec::new(),
            globals: names(code, &routine.globals).into_iter().collect(),
            depth: 0,
            room: &room,
        };
        let body = reading.body().unwrap_or_else(|why| {
            let mistake = format!("the bytecode cannot be decompiled: {why}");
            script.mistakes.push(super::SyntaxError {
                line: 0,
                offset: 0,
                message: mistake.clone(),
            });
            vec![statement(Action::Fail(mistake))]
        });
        let name = code
            .names
            .get(usize::from(routine.name))
            .map(|it| Name::new(it));
        let handler = Rc::new(Handler {
            name: name.clone().unwrap_or_else(|| Name::new(Handler::LOOSE)),
            // A method's first is `me`, which has no name there.
            parameters: names(code, &routine.parameters),
            globals: reading.globals.into_iter().collect(),
            body,
        });
        match name {
            Some(_) => script.handlers.push(handler),
            // What it declares holds for the whole script.
            None => {
                script.globals.extend(names(code, &routine.globals));
                script.loose = Some(handler);
            }
        }
    }
    for factory in &code.factories {
        let name = code
            .names
            .get(usize::from(factory.name))
            .map_or("", String::as_str);
        let mut factory = tree(name, factory);
        script.mistakes.append(&mut factory.mistakes);
        script.factories.push(Rc::new(factory));
    }
    script
}

fn names(code: &Bytecode, ids: &[u16]) -> Vec<Name> {
    let known = ids.iter().filter_map(|id| code.names.get(usize::from(*id)));
    known.map(|name| Name::new(name)).collect()
}

fn statement(action: Action) -> Statement {
    Statement {
        line: 0,
        offset: 0,
        action,
    }
}

/// One handler, while it is read.
struct Reading<'a> {
    code: &'a Bytecode,
    routine: &'a Routine,
    instructions: Vec<Instruction>,
    /// Those that it declares or uses.
    globals: BTreeSet<Name>,
    /// Of the block that is being read.
    depth: usize,
    /// The bytes of names and strings that the script may still repeat.
    room: &'a Cell<usize>,
}

impl Reading<'_> {
    fn body(&mut self) -> Read<Block> {
        self.instructions = instructions::decode(&self.routine.code)?;
        let ends = self.instructions.last().is_some_and(Instruction::is_return);
        self.block(0..self.instructions.len() - usize::from(ends), None)
    }

    fn name(&self, id: usize) -> Read<Name> {
        let name = self
            .code
            .names
            .get(id)
            .ok_or_else(|| format!("there is no name {id}"))?;
        self.repeated(name).map(Name::new)
    }

    fn repeated<'t>(&self, text: &'t str) -> Read<&'t str> {
        self.room.set(
            self.room
                .get()
                .checked_sub(text.len())
                .ok_or("it repeats long strings too often")?,
        );
        Ok(text)
    }
}
