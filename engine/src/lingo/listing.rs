//! The text of a decompiled script, and the place of each statement in it.

use std::fmt::Write;
use std::rc::Rc;

use super::ast::{
    Action, Block, Chunk, ChunkKind, Expr, Handler, Operator, Placement, Script, Statement,
};
use super::{Name, Value};

/// Gives a new script its text.
pub fn write(script: &mut Script) {
    let mut listing = Listing {
        text: String::new(),
        line: 1,
        depth: 0,
    };
    listing.script(script);
    set_source(script, listing.text.into());
}

/// Gives a new script the text and the places of one that was parsed, if their statements pair up.
pub fn take_places(script: &mut Script, written: &Script) -> bool {
    let factories = script.factories.iter_mut().filter_map(Rc::get_mut);
    let mut pairs_up = written.mistakes.is_empty()
        && factories
            .zip(&written.factories)
            .all(|(own, other)| take_places(own, other));
    for own in script
        .handlers
        .iter_mut()
        .chain(&mut script.loose)
        .filter_map(Rc::get_mut)
    {
        let mut others = written.handlers.iter().chain(&written.loose);
        pairs_up &= others
            .find(|it| it.name == own.name)
            .is_some_and(|other| copy_places(&mut own.body, &other.body));
    }
    set_source(script, written.source.clone());
    pairs_up && script.factories.len() == written.factories.len()
}

fn set_source(script: &mut Script, source: Rc<str>) {
    for factory in script.factories.iter_mut().filter_map(Rc::get_mut) {
        factory.source = source.clone();
    }
    script.source = source;
}

fn copy_places(own: &mut Block, written: &Block) -> bool {
    own.len() == written.len()
        && own
            .iter_mut()
            .zip(written)
            .all(|(own, written)| copy_place(own, written))
}

fn copy_place(own: &mut Statement, written: &Statement) -> bool {
    (own.line, own.offset) = (written.line, written.offset);
    match (&mut own.action, &written.action) {
        (Action::If(own, own_rest), Action::If(branches, rest)) => {
            // Bytecode does not tell `else if` from an `else` that holds only an `if`.
            let (mut blocks, mut rest): (Vec<_>, _) =
                (branches.iter().map(|it| &it.1).collect(), rest);
            while let [
                Statement {
                    action: Action::If(more, inner),
                    ..
                },
            ] = &rest[..]
                && blocks.len() < own.len()
            {
                blocks.extend(more.iter().map(|it| &it.1));
                rest = inner;
            }
            own.len() == blocks.len()
                && own
                    .iter_mut()
                    .zip(blocks)
                    .all(|(own, block)| copy_places(&mut own.1, block))
                && copy_places(own_rest, rest)
        }
        (Action::Case(_, own, own_rest), Action::Case(_, arms, rest)) => {
            own.len() == arms.len()
                && own
                    .iter_mut()
                    .zip(arms)
                    .all(|(own, arm)| copy_places(&mut own.1, &arm.1))
                && copy_places(own_rest, rest)
        }
        (Action::While(_, own), Action::While(_, body))
        | (Action::Count(.., own), Action::Count(.., body))
        | (Action::Each(.., own), Action::Each(.., body))
        | (Action::Tell(_, own), Action::Tell(_, body)) => copy_places(own, body),
        (own, written) => std::mem::discriminant(own) == std::mem::discriminant(written),
    }
}

struct Listing {
    text: String,
    line: u32,
    depth: usize,
}

impl Listing {
    fn line(&mut self, text: impl std::fmt::Display) {
        let _ = write!(self.text, "{:1$}{text}\r", "", 2 * self.depth);
        self.line += 1;
    }

    fn declare(&mut self, keyword: &str, names: &[Name]) {
        if !names.is_empty() {
            self.line(format!("{keyword} {}", joined(names, Name::to_string)));
        }
    }

    fn script(&mut self, script: &mut Script) {
        let (properties, handler) = if script.is_factory {
            ("instance", "method")
        } else {
            ("property", "on")
        };
        if !script.is_factory {
            self.declare(properties, &script.properties);
        }
        self.declare("global", &script.globals);
        if let Some(loose) = script.loose.as_mut().and_then(Rc::get_mut) {
            self.body(loose, &script.globals);
        }
        for (place, own) in script
            .handlers
            .iter_mut()
            .filter_map(Rc::get_mut)
            .enumerate()
        {
            if self.line > 1 {
                self.line("");
            }
            self.line(
                format!(
                    "{handler} {} {}",
                    own.name,
                    joined(&own.parameters, Name::to_string)
                )
                .trim_end(),
            );
            self.depth += 1;
            if script.is_factory && place == 0 {
                self.declare(properties, &script.properties);
            }
            self.body(own, &script.globals);
            self.depth -= 1;
            self.line("end");
        }
        for factory in script.factories.iter_mut().filter_map(Rc::get_mut) {
            self.line(format!("factory {}", factory.name));
            self.script(factory);
        }
    }

    fn body(&mut self, handler: &mut Handler, declared: &[Name]) {
        let declared: std::collections::BTreeSet<_> = declared.iter().take(1000).collect();
        let own: Vec<_> = handler
            .globals
            .iter()
            .filter(|it| !declared.contains(it))
            .cloned()
            .collect();
        self.declare("global", &own);
        handler.body.iter_mut().for_each(|it| self.statement(it));
    }

    fn block(&mut self, head: impl std::fmt::Display, block: &mut Block) {
        self.line(head);
        self.depth += 1;
        block.iter_mut().for_each(|it| self.statement(it));
        self.depth -= 1;
    }

    fn statement(&mut self, statement: &mut Statement) {
        (statement.line, statement.offset) = (self.line, self.text.len() + 2 * self.depth);
        let last = match &mut statement.action {
            Action::If(branches, otherwise) => {
                for (place, (condition, block)) in branches.iter_mut().enumerate() {
                    self.block(
                        format!(
                            "{}if {} then",
                            if place > 0 { "else " } else { "" },
                            text(condition)
                        ),
                        block,
                    );
                }
                if !otherwise.is_empty() {
                    self.block("else", otherwise);
                }
                "end if".into()
            }
            Action::Case(subject, arms, otherwise) => {
                self.line(format!("case {} of", operand(subject)));
                self.depth += 1;
                for (values, block) in arms {
                    self.block(format!("{}:", joined(values, text)), block);
                }
                if !otherwise.is_empty() {
                    self.block("otherwise", otherwise);
                }
                self.depth -= 1;
                "end case".into()
            }
            Action::While(condition, body) => {
                self.block(format!("repeat while {}", text(condition)), body);
                "end repeat".into()
            }
            Action::Count(name, range, step, body) => {
                let down = if *step < 0 { "down " } else { "" };
                self.block(
                    format!(
                        "repeat with {name} = {} {down}to {}",
                        text(&range[0]),
                        text(&range[1])
                    ),
                    body,
                );
                "end repeat".into()
            }
            Action::Each(name, list, body) => {
                self.block(format!("repeat with {name} in {}", text(list)), body);
                "end repeat".into()
            }
            Action::Tell(window, body) => {
                self.block(format!("tell {}", text(window)), body);
                "end tell".into()
            }
            Action::Call(name, values) => command(name, values),
            Action::Print(values) => format!("put {}", joined(values, text)),
            Action::Put(value, Placement::Into, target)
                if !matches!(target, Expr::Field(_) | Expr::Chunk(_)) =>
            {
                format!("set {} to {}", text(target), text(value))
            }
            Action::Put(value, placement, target) => {
                format!(
                    "put {} {} {}",
                    text(value),
                    ["into", "before", "after"][*placement as usize],
                    text(target)
                )
            }
            Action::Delete(target) => format!("delete {}", text(target)),
            Action::Return(Some(value)) => format!("return {}", text(value)),
            Action::Return(None) => "exit".into(),
            Action::ExitRepeat => "exit repeat".into(),
            Action::NextRepeat => "next repeat".into(),
            Action::Fail(why) => format!("-- {why}"),
        };
        self.line(last.trim_end());
    }
}

fn joined<T>(items: &[T], each: impl Fn(&T) -> String) -> String {
    items.iter().map(each).collect::<Vec<_>>().join(", ")
}

fn command(name: &Name, values: &[Expr]) -> String {
    match (name.key(), values) {
        ("playdone", []) => "play done".into(),
        ("go" | "sound", [Expr::Constant(Value::Symbol(word)), rest @ ..]) => {
            format!("{name} {word} {}", joined(rest, text))
        }
        ("go" | "play", [frame, movie]) => {
            format!("{name} frame {} of movie {}", operand(frame), text(movie))
        }
        _ => format!("{name} {}", joined(values, text)),
    }
}

/// In brackets, unless nothing that follows could be taken for a part of it.
fn operand(expression: &Expr) -> String {
    match expression {
        Expr::Constant(Value::Text(_))
        | Expr::Variable(_)
        | Expr::List(_)
        | Expr::Properties(_) => {
            let text = text(expression);
            if matches!(expression, Expr::Constant(_)) && text.contains(" & ") {
                format!("({text})")
            } else {
                text
            }
        }
        Expr::Constant(Value::Int(..0)) => format!("({})", text(expression)),
        Expr::Constant(_) => text(expression),
        Expr::Call(name, values) if reference(name, values).is_none() => text(expression),
        _ => format!("({})", text(expression)),
    }
}

/// What follows `of` or stands beside an operator needs brackets only if it has operators itself.
fn term(expression: &Expr) -> String {
    match expression {
        Expr::Chain(..) | Expr::Constant(Value::Text(_)) | Expr::Not(_) => operand(expression),
        _ => text(expression),
    }
}

fn reference(name: &Name, values: &[Expr]) -> Option<String> {
    Some(match (name.key(), values) {
        (
            "sprite" | "cast" | "member" | "script" | "window" | "castlib" | "sound" | "menu",
            [which],
        ) => format!("{name} {}", operand(which)),
        ("member", [which, library]) => {
            format!("member {} of castLib {}", operand(which), operand(library))
        }
        ("menuitem", [item, menu]) => {
            format!("menuItem {} of menu {}", operand(item), operand(menu))
        }
        ("spriteintersects" | "spritewithin", [own, other]) => format!(
            "sprite {} {} {}",
            operand(own),
            &name.key()[6..],
            operand(other)
        ),
        _ => return None,
    })
}

fn text(expression: &Expr) -> String {
    let unit = |kind: ChunkKind| ["char", "word", "item", "line"][kind as usize];
    match expression {
        Expr::Constant(Value::Text(string)) => quoted(string),
        Expr::Constant(Value::Float(number)) => format!("{number:?}"),
        Expr::Constant(Value::Symbol(name)) => format!("#{name}"),
        Expr::Constant(other) => other.brief(),
        Expr::Variable(name) => name.to_string(),
        Expr::List(items) => format!("[{}]", joined(items, text)),
        Expr::Properties(pairs) if pairs.is_empty() => "[:]".into(),
        Expr::Properties(pairs) => format!(
            "[{}]",
            joined(pairs, |(key, item)| format!(
                "{}: {}",
                text(key),
                text(item)
            ))
        ),
        Expr::Negate(inner) => format!("-{}", operand(inner)),
        Expr::Not(inner) => format!("not {}", term(inner)),
        Expr::Chain(first, rest) => chain(first, rest),
        Expr::Call(name, values) => {
            reference(name, values).unwrap_or_else(|| format!("{name}({})", joined(values, text)))
        }
        Expr::The(name) => format!("the {name}"),
        Expr::Of(name, owner) => format!("the {name} of {}", term(owner)),
        Expr::Index(pair) => format!("{}[{}]", operand(&pair[0]), text(&pair[1])),
        Expr::Field(member) => format!("field{}", text(member).trim_start_matches("member")),
        Expr::Chunk(chunk) => match &**chunk {
            Chunk {
                kind,
                first: None,
                of,
                ..
            } => format!("the last {} of {}", unit(*kind), term(of)),
            Chunk {
                kind,
                first: Some(first),
                last,
                of,
            } => {
                let last = last
                    .as_ref()
                    .map(|it| format!(" to {}", operand(it)))
                    .unwrap_or_default();
                format!("{} {}{last} of {}", unit(*kind), operand(first), term(of))
            }
        },
        Expr::ChunkCount(kind, of) => format!("the number of {}s in {}", unit(*kind), term(of)),
    }
}

/// A chain applies from left to right, so what comes before an operator that binds tighter needs brackets.
fn chain(first: &Expr, rest: &[(Operator, Expr)]) -> String {
    let (mut out, mut weakest, mut brackets) = (term(first), u8::MAX, 0);
    for (operator, right) in rest {
        let (mark, strength) = operator.spelling();
        if strength > weakest {
            out.push(')');
            brackets += 1;
        }
        weakest = strength;
        let right = match right {
            Expr::Chain(_, inner)
                if inner.last().is_some_and(|it| it.0.spelling().1 > strength) =>
            {
                text(right)
            }
            _ => term(right),
        };
        let _ = write!(out, " {mark} {right}");
    }
    "(".repeat(brackets) + &out
}

/// Lingo has no escapes, so what a string cannot hold is joined on.
fn quoted(string: &str) -> String {
    let mut parts = Vec::new();
    for piece in string.split_inclusive(|it: char| it == '"' || it.is_ascii_control()) {
        let plain = piece.trim_end_matches(|it: char| it == '"' || it.is_ascii_control());
        parts.extend((!plain.is_empty()).then(|| format!("\"{plain}\"")));
        parts.extend(piece[plain.len()..].bytes().map(|byte| match byte {
            b'"' => "QUOTE".into(),
            b'\r' => "RETURN".into(),
            b'\t' => "TAB".into(),
            3 => "ENTER".into(),
            8 => "BACKSPACE".into(),
            _ => format!("numToChar({byte})"),
        }));
    }
    if parts.is_empty() {
        "EMPTY".into()
    } else {
        parts.join(" & ")
    }
}
