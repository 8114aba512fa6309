//! Expressions.

use super::{Parsed, Parser};
use crate::lingo::ast::{Chunk, ChunkKind, Expr, Operator};
use crate::lingo::lexer::Kind;
use crate::lingo::{Name, Value};

/// The movie's own properties that can number a chunk.
const COUNTERS: [&str; 12] = [
    "clickon",
    "currentspritenum",
    "frame",
    "lastframe",
    "maxinteger",
    "mousecast",
    "mouseh",
    "mousev",
    "paramcount",
    "result",
    "ticks",
    "timer",
];

impl Parser {
    pub(super) fn expression(&mut self) -> Parsed<Expr> {
        self.chain(0)
    }

    pub(super) fn expressions(&mut self) -> Parsed<Vec<Expr>> {
        let mut all = vec![self.expression()?];
        while self.eat(",") {
            all.push(self.expression()?);
        }
        Ok(all)
    }

    pub(super) fn bracketed(&mut self) -> Parsed<Vec<Expr>> {
        self.expect("(")?;
        let all = if self.is(")") {
            Vec::new()
        } else {
            self.expressions()?
        };
        self.expect(")")?;
        Ok(all)
    }

    /// Operands joined by operators that bind at least as tightly as `weakest`.
    fn chain(&mut self, weakest: u8) -> Parsed<Expr> {
        let first = self.operand()?;
        let mut rest = Vec::new();
        while let Some((operator, strength)) =
            Operator::named(self.key(0)).filter(|found| found.1 >= weakest)
        {
            self.advance();
            rest.push((operator, self.nested(|parser| parser.chain(strength + 1))?));
        }
        Ok(if rest.is_empty() {
            first
        } else {
            Expr::Chain(Box::new(first), rest)
        })
    }

    pub(super) fn operand(&mut self) -> Parsed<Expr> {
        self.nested(|parser| {
            let primary = parser.primary()?;
            parser.suffixes(primary)
        })
    }

    fn boxed_operand(&mut self) -> Parsed<Box<Expr>> {
        self.operand().map(Box::new)
    }

    /// Whether a `[` touches the token before it, which tells `list[1]` from `command [1]`.
    pub(super) fn at_index(&self) -> bool {
        let before = &self.tokens[self.position.clamp(1, self.tokens.len()) - 1];
        let length = match &before.kind {
            Kind::Word(name) => name.written().len(),
            _ => 1,
        };
        self.is("[") && before.offset + length == self.token(0).offset
    }

    fn suffixes(&mut self, mut expression: Expr) -> Parsed<Expr> {
        loop {
            if self.at_index() {
                self.advance();
                expression = Expr::Index(Box::new([expression, self.expression()?]));
                self.expect("]")?;
            } else if self.eat(".") {
                let name = self.name("a property or a handler")?;
                expression = if self.is("(") {
                    Expr::Call(
                        name,
                        std::iter::once(expression)
                            .chain(self.bracketed()?)
                            .collect(),
                    )
                } else {
                    Expr::Of(name, Box::new(expression))
                };
            } else {
                return Ok(expression);
            }
            self.deepen()?;
        }
    }

    fn primary(&mut self) -> Parsed<Expr> {
        let kind = self.token(0).kind.clone();
        if !self.at_operand() && !self.is("-") && !self.is("+") {
            return self.expected("a value");
        }
        self.advance();
        Ok(match kind {
            Kind::Integer(number) => Expr::Constant(Value::Int(number)),
            Kind::Float(number) => Expr::Constant(Value::Float(number)),
            Kind::Text(text) => Expr::Constant(text.into()),
            Kind::Symbol(name) => Expr::Constant(Value::Symbol(name)),
            Kind::Word(word) => return self.word(word),
            Kind::Mark("-") => Expr::Negate(self.boxed_operand()?),
            Kind::Mark("+") => return self.operand(),
            Kind::Mark("[") => return self.list(),
            _ => {
                let inner = self.expression()?;
                self.expect(")")?;
                inner
            }
        })
    }

    /// Whether a value starts here, which tells `item 1 of x` from a variable named `item`.
    fn at_operand(&self) -> bool {
        match &self.token(0).kind {
            Kind::Word(word) => {
                let joins = [
                    "to", "of", "in", "into", "before", "after", "then", "else", "down",
                ];
                !joins.contains(&word.key()) && Operator::named(word.key()).is_none()
            }
            Kind::Mark(mark) => matches!(*mark, "(" | "["),
            Kind::Newline | Kind::End | Kind::Mistake(_) => false,
            _ => true,
        }
    }

    fn word(&mut self, word: Name) -> Parsed<Expr> {
        if let Some(value) = constant(word.key()) {
            return Ok(Expr::Constant(value));
        }
        if let Some(kind) = chunk_kind(word.key()).filter(|_| self.at_operand()) {
            return self.chunk(kind);
        }
        match word.key() {
            "the" => self.the(),
            "not" => Ok(Expr::Not(self.boxed_operand()?)),
            "sprite" | "cast" | "member" | "field" | "script" | "window" | "castlib" | "xtra"
            | "sound" | "menu" | "menuitem"
                if self.at_operand() =>
            {
                self.reference(word)
            }
            _ if self.is("(") => Ok(Expr::Call(word, self.bracketed()?)),
            _ => Ok(Expr::Variable(word)),
        }
    }

    fn chunk(&mut self, kind: ChunkKind) -> Parsed<Expr> {
        let outer = std::mem::replace(&mut self.in_chunk_index, true);
        let first = Some(self.expression()?);
        let last = if self.eat("to") {
            Some(self.expression()?)
        } else {
            None
        };
        self.in_chunk_index = outer;
        self.expect("of")?;
        Ok(Expr::Chunk(Box::new(Chunk {
            kind,
            first,
            last,
            of: self.operand()?,
        })))
    }

    /// `sprite 1`, `member "a" of castLib 2` and their like, which become calls.
    fn reference(&mut self, word: Name) -> Parsed<Expr> {
        let mut arguments = if self.is("(") {
            self.bracketed()?
        } else {
            vec![self.operand()?]
        };
        if self.is("of")
            && self.key(1)
                == if word.key() == "menuitem" {
                    "menu"
                } else {
                    "castlib"
                }
        {
            self.position += 2;
            arguments.push(self.operand()?);
        }
        Ok(match word.key() {
            "field" => Expr::Field(Box::new(Expr::Call(Name::new("member"), arguments))),
            "sprite" if matches!(self.key(0), "intersects" | "within") => {
                let test = Name::new(if self.is("within") {
                    "spriteWithin"
                } else {
                    "spriteIntersects"
                });
                self.advance();
                arguments.push(self.operand()?);
                Expr::Call(test, arguments)
            }
            _ => Expr::Call(word, arguments),
        })
    }

    fn the(&mut self) -> Parsed<Expr> {
        let mut name = self.name("the name of a property")?;
        match (name.key(), self.key(0)) {
            ("long" | "short" | "abbr" | "abbrev" | "abbreviated", unit @ ("date" | "time")) => {
                let form = if name.key().starts_with("abbr") {
                    "abbr"
                } else {
                    name.key()
                };
                let name = Name::new(&format!("{form} {unit}"));
                self.advance();
                return Ok(Expr::The(name));
            }
            ("last", unit) if let Some(kind) = chunk_kind(unit) => {
                self.advance();
                return Ok(Expr::Chunk(Box::new(Chunk {
                    kind,
                    first: None,
                    last: None,
                    of: self.source()?,
                })));
            }
            ("number", "of")
                if let Some(kind) = self.key(1).strip_suffix('s').and_then(chunk_kind) =>
            {
                self.position += 2;
                return Ok(Expr::ChunkCount(kind, Box::new(self.source()?)));
            }
            ("number", "of")
                if matches!(
                    self.key(1),
                    "castmembers" | "members" | "castlibs" | "menus" | "menuitems" | "xtras"
                ) =>
            {
                name = Name::new(&format!("number of {}", self.key(1)));
                self.position += 2;
            }
            _ => {}
        }
        // In `case the key of` and `go the frame of movie "a"`, the `of` is not ours.
        let ours =
            self.is("of") && self.key(1) != "movie" && !matches!(self.token(1).kind, Kind::Newline);
        // Nor is it in `item the clickOn of names`.
        let ends_index = self.in_chunk_index && COUNTERS.contains(&name.key());
        if ours && !ends_index {
            self.advance();
            return Ok(Expr::Of(name, self.boxed_operand()?));
        }
        Ok(Expr::The(name))
    }

    fn source(&mut self) -> Parsed<Expr> {
        if !self.eat("in") {
            self.expect("of")?;
        }
        self.operand()
    }

    fn list(&mut self) -> Parsed<Expr> {
        if self.eat("]") {
            return Ok(Expr::List(Vec::new()));
        }
        let (mut items, mut pairs) = (Vec::new(), Vec::new());
        if !self.eat(":") {
            loop {
                let item = self.expression()?;
                if !pairs.is_empty() || items.is_empty() && self.is(":") {
                    self.expect(":")?;
                    // A bare word before the colon is a symbol.
                    let key = match item {
                        Expr::Variable(name) => Expr::Constant(Value::Symbol(name)),
                        other => other,
                    };
                    pairs.push((key, self.expression()?));
                } else {
                    items.push(item);
                }
                if !self.eat(",") {
                    break;
                }
            }
        }
        self.expect("]")?;
        Ok(if items.is_empty() {
            Expr::Properties(pairs)
        } else {
            Expr::List(items)
        })
    }
}

fn chunk_kind(key: &str) -> Option<ChunkKind> {
    Some(match key {
        "char" => ChunkKind::Char,
        "word" => ChunkKind::Word,
        "item" => ChunkKind::Item,
        "line" => ChunkKind::Line,
        _ => return None,
    })
}

fn constant(key: &str) -> Option<Value> {
    Some(match key {
        "true" => true.into(),
        "false" => false.into(),
        "void" => Value::Void,
        "empty" => "".into(),
        "return" => "\r".into(),
        "quote" => "\"".into(),
        "tab" => "\t".into(),
        "space" => " ".into(),
        "backspace" => "\u{8}".into(),
        "enter" => "\u{3}".into(),
        _ => return None,
    })
}
