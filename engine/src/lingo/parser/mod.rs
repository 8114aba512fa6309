//! Tokens to scripts, by recursive descent. Lingo reserves almost no words, so each is a keyword
//! only where one can stand.

mod expression;
mod statement;

use std::rc::Rc;

use super::ast::{Action, Block, Expr, Handler, Script, Statement};
use super::lexer::{self, Kind, Token};
use super::{Name, SyntaxError};
use crate::limits;

type Parsed<T> = Result<T, SyntaxError>;

impl Script {
    pub fn parse(name: &str, source: &str) -> Parsed<Self> {
        let script = Self::parse_leniently(name, source);
        script.mistakes.first().cloned().map_or(Ok(script), Err)
    }

    /// A handler that has a mistake fails when it is called, and the others work.
    pub fn parse_leniently(name: &str, source: &str) -> Self {
        match Parser::new(source) {
            Ok(parser) => parser.script(name),
            Err(mistake) => Self {
                name: name.into(),
                mistakes: vec![mistake],
                ..Self::default()
            },
        }
    }
}

/// One expression with nothing after it.
pub fn expression(source: &str) -> Parsed<Expr> {
    let mut parser = Parser::new(source)?;
    let expression = parser.expression()?;
    parser.end_of_line()?;
    Ok(expression)
}

struct Parser {
    source: Rc<str>,
    mistakes: Vec<SyntaxError>,
    tokens: Vec<Token>,
    position: usize,
    depth: usize,
    /// Whether this is the number in `item N of …`.
    in_chunk_index: bool,
    /// The declarations of the handler that is being read.
    globals: Vec<Name>,
    properties: Vec<Name>,
}

impl Parser {
    fn new(source: &str) -> Parsed<Self> {
        Ok(Self {
            tokens: lexer::tokens(source)?,
            source: source.into(),
            mistakes: Vec::new(),
            position: 0,
            depth: 0,
            in_chunk_index: false,
            globals: Vec::new(),
            properties: Vec::new(),
        })
    }

    fn script(mut self, name: &str) -> Script {
        let (mut script, mut factories, mut loose) = (self.empty(name), Vec::new(), Block::new());
        while self.skip_blank_lines() {
            let start = self.position;
            if let Err(mistake) = self.definition(&mut script, &mut factories, &mut loose) {
                loose = self.give_up(start, mistake);
            }
            script.properties.append(&mut self.properties);
        }
        if !loose.is_empty() {
            script.loose = Some(Rc::new(Handler {
                name: Name::new(Handler::LOOSE),
                parameters: Vec::new(),
                globals: Vec::new(),
                body: loose,
            }));
        }
        script.factories = factories.into_iter().map(Rc::new).collect();
        script.mistakes = self.mistakes;
        script
    }

    fn empty(&self, name: &str) -> Script {
        Script {
            name: name.into(),
            source: self.source.clone(),
            ..Script::default()
        }
    }

    /// A handler, the start of a factory, or a line outside both.
    fn definition(
        &mut self,
        script: &mut Script,
        factories: &mut Vec<Script>,
        loose: &mut Block,
    ) -> Parsed<()> {
        if self.is("on") || self.is("macro") && self.at_definition() {
            self.advance();
            script.handlers.push(self.handler()?);
        } else if self.eat("factory") {
            let name = self.name("the factory's name")?;
            factories.push(Script {
                is_factory: true,
                ..self.empty(name.written())
            });
            self.end_of_line()?;
        } else if self.is("method") {
            let Some(factory) = factories.last_mut() else {
                return self.error("a method must follow a `factory` line");
            };
            self.advance();
            factory.handlers.push(self.handler()?);
            factory.properties.append(&mut self.properties);
        } else {
            loose.extend(self.statement(false)?);
            self.end_of_line()?;
            script.globals.append(&mut self.globals);
        }
        Ok(())
    }

    fn at_definition(&self) -> bool {
        self.is("on")
            || matches!(self.key(0), "macro" | "method" | "factory")
                && matches!(self.token(1).kind, Kind::Word(_))
    }

    /// Moves from `start` to the next definition, and gives a block that fails in place of what was between.
    fn give_up(&mut self, start: usize, mistake: SyntaxError) -> Block {
        (self.position, self.in_chunk_index) = (start, false);
        loop {
            let at_new_line = matches!(self.token(0).kind, Kind::Newline);
            self.advance();
            if matches!(self.token(0).kind, Kind::End) || at_new_line && self.at_definition() {
                break;
            }
        }
        let action = Action::Fail(format!("syntax error: {}", mistake.message));
        let failing = Statement {
            line: mistake.line,
            offset: mistake.offset,
            action,
        };
        self.mistakes.push(mistake);
        vec![failing]
    }

    fn handler(&mut self) -> Parsed<Rc<Handler>> {
        let (start, name) = (self.position, self.name("the handler's name")?);
        let (parameters, body) = self
            .rest_of_handler()
            .unwrap_or_else(|mistake| (Vec::new(), self.give_up(start, mistake)));
        Ok(Rc::new(Handler {
            name,
            parameters,
            globals: std::mem::take(&mut self.globals),
            body,
        }))
    }

    /// Director also ends a handler at the next one, and at the end of the script.
    fn rest_of_handler(&mut self) -> Parsed<(Vec<Name>, Block)> {
        let bracketed = self.eat("(");
        let parameters = self.names();
        if bracketed {
            self.expect(")")?;
        }
        self.end_of_line()?;
        let body = self.block(false)?;
        if self.is("else") {
            return self.error("this `else` has no `if`");
        }
        if self.eat("end") {
            if let Some(stray) = ["if", "repeat", "case", "tell"]
                .into_iter()
                .find(|word| self.is(word))
            {
                return self.error(format!("this `end {stray}` has no `{stray}`"));
            }
            self.names();
            self.end_of_line()?;
        }
        Ok((parameters, body))
    }

    /// Runs `parse` one level deeper.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let depth = self.depth;
        self.deepen()?;
        let parsed = parse(self);
        self.depth = depth;
        parsed
    }

    fn deepen(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth > limits::NESTING {
            return self.error(format!("this is nested more than {} deep", limits::NESTING));
        }
        Ok(())
    }

    fn token(&self, ahead: usize) -> &Token {
        &self.tokens[(self.position + ahead).min(self.tokens.len() - 1)]
    }

    fn advance(&mut self) {
        self.position += 1;
    }

    /// A word in lower case, or a mark; empty for any other token.
    fn key(&self, ahead: usize) -> &str {
        match &self.token(ahead).kind {
            Kind::Word(name) => name.key(),
            Kind::Mark(mark) => mark,
            _ => "",
        }
    }

    fn is(&self, key: &str) -> bool {
        self.key(0) == key
    }

    fn eat(&mut self, key: &str) -> bool {
        let found = self.is(key);
        self.position += usize::from(found);
        found
    }

    fn expect(&mut self, key: &str) -> Parsed<()> {
        if self.eat(key) {
            Ok(())
        } else {
            self.expected(&format!("`{key}`"))
        }
    }

    fn name(&mut self, what: &str) -> Parsed<Name> {
        let Kind::Word(name) = self.token(0).kind.clone() else {
            return self.expected(what);
        };
        self.advance();
        Ok(name)
    }

    fn names(&mut self) -> Vec<Name> {
        let mut names = Vec::new();
        while let Ok(name) = self.name("a name") {
            names.push(name);
            self.eat(",");
        }
        names
    }

    fn at_line_end(&self) -> bool {
        matches!(self.token(0).kind, Kind::Newline | Kind::End)
    }

    fn end_of_line(&mut self) -> Parsed<()> {
        if self.at_line_end() {
            Ok(())
        } else {
            self.expected("the end of the line")
        }
    }

    /// Says whether anything is left.
    fn skip_blank_lines(&mut self) -> bool {
        while matches!(self.token(0).kind, Kind::Newline) {
            self.advance();
        }
        !matches!(self.token(0).kind, Kind::End)
    }

    fn expected<T>(&self, what: &str) -> Parsed<T> {
        let found = match &self.token(0).kind {
            Kind::Word(name) => format!("`{name}`"),
            Kind::Symbol(name) => format!("`#{name}`"),
            Kind::Mark(mark) => format!("`{mark}`"),
            Kind::Integer(_) | Kind::Float(_) => "a number".into(),
            Kind::Text(_) => "a string".into(),
            Kind::Mistake(message) => return self.error(message),
            Kind::Newline => "the end of the line".into(),
            Kind::End => "the end of the script".into(),
        };
        self.error(format!("expected {what}, but found {found}"))
    }

    fn error<T>(&self, message: impl Into<String>) -> Parsed<T> {
        let Token { line, offset, .. } = *self.token(0);
        Err(SyntaxError {
            line,
            offset,
            message: message.into(),
        })
    }
}
