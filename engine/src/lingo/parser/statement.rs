//! Statements.

use super::{Parsed, Parser};
use crate::lingo::ast::{Action, Block, Expr, Placement, Statement};
use crate::lingo::lexer::{Kind, Token};
use crate::lingo::{Name, SyntaxError, Value};

impl Parser {
    /// Statements up to a word that ends a block. `in_if` says that an `else` may be that word.
    pub(super) fn block(&mut self, in_if: bool) -> Parsed<Block> {
        self.block_until(in_if, |_| false)
    }

    fn block_until(&mut self, in_if: bool, also: fn(&Self) -> bool) -> Parsed<Block> {
        let mut block = Block::new();
        while self.skip_blank_lines() && !self.at_block_end() && !also(self) {
            block.extend(self.statement(in_if)?);
            self.end_of_line()?;
        }
        Ok(block)
    }

    fn at_block_end(&self) -> bool {
        matches!(self.key(0), "end" | "else") || self.at_definition()
    }

    /// `None` for a declaration.
    pub(super) fn statement(&mut self, in_if: bool) -> Parsed<Option<Statement>> {
        let Token { line, offset, .. } = *self.token(0);
        if self.eat("global") {
            let names = self.names();
            self.globals.extend(names);
            return Ok(None);
        }
        if self.eat("property") || self.eat("instance") {
            let names = self.names();
            self.properties.extend(names);
            return Ok(None);
        }
        let action = self.nested(|parser| parser.action(in_if))?;
        Ok(Some(Statement {
            line,
            offset,
            action,
        }))
    }

    fn action(&mut self, in_if: bool) -> Parsed<Action> {
        let start = self.position;
        if self.at_block_end() {
            return self.expected("a statement");
        }
        let word = self.name("a statement")?;
        match word.key() {
            "if" => self.conditional(start, in_if),
            "repeat" => self.repeat(start),
            "case" => self.case(start),
            "tell" => self.tell(start),
            "when" if self.key(1) == "then" => self.when(),
            "set" => self.set(),
            "put" => self.put(),
            "delete" => self.target().map(Action::Delete),
            "return" if !self.at_statement_end() => Ok(Action::Return(Some(self.expression()?))),
            "exit" if self.eat("repeat") => Ok(Action::ExitRepeat),
            "return" | "exit" => Ok(Action::Return(None)),
            "next" if self.eat("repeat") => Ok(Action::NextRepeat),
            "play" if self.eat("done") => Ok(Action::Call(Name::new("playDone"), Vec::new())),
            "go" | "play" if !self.at_bracketed_arguments() => self.jump(word),
            "sound" => {
                let verb = Expr::Constant(Value::Symbol(self.name("what to do with the sound")?));
                Ok(Action::Call(
                    word,
                    std::iter::once(verb).chain(self.arguments()?).collect(),
                ))
            }
            _ if matches!(self.key(0), "=" | ".")
                || self.at_index()
                || self.at_bracketed_target() =>
            {
                self.position = start;
                self.assignment_or_method()
            }
            _ if self.at_bracketed_arguments() => Ok(Action::Call(word, self.bracketed()?)),
            _ => Ok(Action::Call(word, self.arguments()?)),
        }
    }

    /// `when mouseDown then …` sets `the mouseDownScript` to the text of its statement.
    fn when(&mut self) -> Parsed<Action> {
        let event = self.name("an event")?;
        self.advance();
        let start = self.token(0).offset;
        if !self.at_line_end() {
            self.statement(false)?;
        }
        let text = Expr::Constant(self.source[start..self.token(0).offset].trim_end().into());
        Ok(Action::Put(
            text,
            Placement::Into,
            Expr::The(Name::new(&format!("{event}Script"))),
        ))
    }

    fn at_statement_end(&self) -> bool {
        self.at_line_end() || matches!(self.key(0), "else" | "end")
    }

    /// How far ahead the token after a pair of round brackets is, if they open here.
    fn past_brackets(&self) -> Option<usize> {
        let mut open = 0;
        for ahead in 0.. {
            match (self.key(ahead), &self.token(ahead).kind) {
                ("(", _) => open += 1,
                _ if open == 0 => break,
                (")", _) if open == 1 => return Some(ahead + 1),
                (")", _) => open -= 1,
                (_, Kind::Newline | Kind::End) => break,
                _ => {}
            }
        }
        None
    }

    /// Tells `f(a, b)` from `f (a) + 1, b`.
    fn at_bracketed_arguments(&self) -> bool {
        self.past_brackets().is_some_and(|ahead| {
            matches!(self.token(ahead).kind, Kind::Newline)
                || matches!(self.key(ahead), "else" | "end")
        })
    }

    /// As in `sprite(1).locH = 2`.
    fn at_bracketed_target(&self) -> bool {
        self.past_brackets()
            .is_some_and(|ahead| self.key(ahead) == ".")
    }

    fn arguments(&mut self) -> Parsed<Vec<Expr>> {
        if self.at_statement_end() {
            Ok(Vec::new())
        } else {
            self.expressions()
        }
    }

    fn assignment_or_method(&mut self) -> Parsed<Action> {
        let start = self.position;
        if let Expr::Call(name, arguments) = self.operand()? {
            return Ok(Action::Call(name, arguments));
        }
        self.position = start;
        self.set()
    }

    fn set(&mut self) -> Parsed<Action> {
        let target = self.target()?;
        if !self.eat("to") && !self.eat("=") {
            return self.expected("`to` or `=`");
        }
        Ok(Action::Put(self.expression()?, Placement::Into, target))
    }

    fn put(&mut self) -> Parsed<Action> {
        let mut values = if self.key(1) == ")" {
            self.bracketed()?
        } else {
            self.arguments()?
        };
        let placement = match self.key(0) {
            "into" => Placement::Into,
            "before" => Placement::Before,
            "after" => Placement::After,
            _ => return Ok(Action::Print(values)),
        };
        let Some(value) = values.pop().filter(|_| values.is_empty()) else {
            return self.error("only one value can be put somewhere");
        };
        self.advance();
        Ok(Action::Put(value, placement, self.target()?))
    }

    fn target(&mut self) -> Parsed<Expr> {
        let start = self.position;
        match self.operand()? {
            Expr::Call(name, mut arguments)
                if matches!(name.key(), "cast" | "member") && arguments.len() == 1 =>
            {
                Ok(Expr::Field(Box::new(arguments.remove(0))))
            }
            target @ (Expr::Variable(_)
            | Expr::The(_)
            | Expr::Of(..)
            | Expr::Index(_)
            | Expr::Field(_)
            | Expr::Chunk(_)) => Ok(target),
            _ => {
                self.position = start;
                self.expected("a variable, a property, a field or a chunk")
            }
        }
    }

    /// `go` and `play` become calls with a frame and a movie, either of which may be VOID.
    fn jump(&mut self, command: Name) -> Parsed<Action> {
        self.eat("to");
        let frame = match self.key(0) {
            "movie" => Expr::Constant(Value::Void),
            "loop" | "next" | "previous" => Expr::Constant(Value::Symbol(self.name("a marker")?)),
            _ => {
                self.eat("frame");
                self.expression()?
            }
        };
        let mut arguments = vec![frame];
        if self.eat("of") || self.is("movie") {
            self.expect("movie")?;
            arguments.push(self.expression()?);
        }
        Ok(Action::Call(command, arguments))
    }

    fn conditional(&mut self, start: usize, in_if: bool) -> Parsed<Action> {
        let (mut branches, mut otherwise) = (Vec::new(), Block::new());
        // Whether the last branch had lines of its own, and whether any had.
        let mut open;
        let mut any_open = false;
        loop {
            let condition = self.expression()?;
            self.skip_blank_lines();
            self.expect("then")?;
            open = self.at_line_end();
            any_open |= open;
            branches.push((condition, self.branch()?));
            if !open && !self.reach_else(in_if && !any_open) || !self.eat("else") {
                break;
            }
            if !self.eat("if") {
                open = self.at_line_end();
                otherwise = self.branch()?;
                break;
            }
        }
        let before = self.position;
        if open {
            self.close("if", start)?;
        } else if (any_open || !in_if || self.is("end")) && self.close("if", start).is_err() {
            // After a branch on one line, `end if` may be left out.
            self.position = before;
        }
        Ok(Action::If(branches, otherwise))
    }

    fn branch(&mut self) -> Parsed<Block> {
        if self.at_line_end() {
            self.block(true)
        } else {
            Ok(self.statement(true)?.into_iter().collect())
        }
    }

    /// Moves to the `else` of an `if` that fits on one line, if it has one. Inside another `if`, an
    /// `else` that opens a block on a later line is the outer one's.
    fn reach_else(&mut self, inside_another: bool) -> bool {
        let before = self.position;
        self.skip_blank_lines();
        if self.is("else") {
            let length = (0..)
                .find(|&ahead| matches!(self.token(ahead).kind, Kind::Newline))
                .unwrap_or(1);
            let opens_block = matches!(self.key(length - 1), "else" | "then");
            if self.position == before || !inside_another || !opens_block {
                return true;
            }
        }
        self.position = before;
        false
    }

    fn repeat(&mut self, start: usize) -> Parsed<Action> {
        if self.eat("while") {
            return Ok(Action::While(
                self.expression()?,
                self.body("repeat", start)?,
            ));
        }
        if !self.eat("with") {
            return self.expected("`while` or `with`");
        }
        let variable = self.name("a variable")?;
        if self.eat("in") {
            return Ok(Action::Each(
                variable,
                self.expression()?,
                self.body("repeat", start)?,
            ));
        }
        self.expect("=")?;
        let first = self.expression()?;
        let step = if self.eat("down") { -1 } else { 1 };
        self.expect("to")?;
        let range = Box::new([first, self.expression()?]);
        Ok(Action::Count(
            variable,
            range,
            step,
            self.body("repeat", start)?,
        ))
    }

    fn tell(&mut self, start: usize) -> Parsed<Action> {
        let window = self.expression()?;
        let block = if self.eat("to") {
            self.statement(false)?.into_iter().collect()
        } else {
            self.body("tell", start)?
        };
        Ok(Action::Tell(window, block))
    }

    fn case(&mut self, start: usize) -> Parsed<Action> {
        let subject = self.expression()?;
        self.expect("of")?;
        let (mut arms, mut otherwise) = (Vec::new(), Block::new());
        while self.skip_blank_lines() && !self.at_block_end() {
            if self.eat("otherwise") {
                self.eat(":");
                otherwise = self.block(false)?;
                break;
            }
            let values = self.expressions()?;
            self.expect(":")?;
            arms.push((values, self.block_until(false, Self::at_case_label)?));
        }
        self.close("case", start)?;
        Ok(Action::Case(subject, arms, otherwise))
    }

    /// A label is a line with a colon outside any list.
    fn at_case_label(&self) -> bool {
        let mut lists = 0;
        let line =
            (0..).take_while(|&ahead| !matches!(self.token(ahead).kind, Kind::Newline | Kind::End));
        self.is("otherwise")
            || line.map(|ahead| self.key(ahead)).any(|key| {
                lists += i32::from(key == "[") - i32::from(key == "]");
                key == ":" && lists == 0
            })
    }

    fn body(&mut self, keyword: &str, start: usize) -> Parsed<Block> {
        self.end_of_line()?;
        let block = self.block(false)?;
        self.close(keyword, start)?;
        Ok(block)
    }

    /// Takes `end KEYWORD`. The mistake is shown where the block starts, at the token `start`.
    fn close(&mut self, keyword: &str, start: usize) -> Parsed<()> {
        self.skip_blank_lines();
        if self.eat("end") && self.eat(keyword) {
            return Ok(());
        }
        let Token { line, offset, .. } = self.tokens[start];
        Err(SyntaxError {
            line,
            offset,
            message: format!("this `{keyword}` has no `end {keyword}`"),
        })
    }
}
