//! Jumps to `if`, `repeat`, `case` and `tell`.

use std::ops::Range;

use super::instructions::*;
use super::stack::Stack;
use super::{Read, Reading, statement};
use crate::limits;
use crate::lingo::ast::{Action, Block, Expr};

/// Where `next repeat` and `exit repeat` jump to.
#[derive(Clone, Copy)]
pub struct Loop {
    next: usize,
    exit: usize,
}

/// A statement, and the position after it.
type Found = (Action, usize);

const UNKNOWN: &str = "its jumps fit no statement of Lingo";

impl Reading<'_> {
    /// An instruction that does nothing, for a position past the end.
    fn at(&self, place: usize) -> Instruction {
        self.instructions.get(place).copied().unwrap_or_default()
    }

    /// Whether these opcodes follow, with these operands where there is one to check.
    fn is_at(&self, place: usize, pattern: &[(u8, Option<usize>)]) -> bool {
        pattern.iter().zip(place..).all(|(&(op, operand), place)| {
            self.at(place).op == op && operand.is_none_or(|it| it == self.at(place).operand)
        })
    }

    pub(super) fn block(&mut self, range: Range<usize>, around: Option<Loop>) -> Read<Block> {
        if self.depth == limits::NESTING {
            return Err(format!("it is nested more than {} deep", limits::NESTING));
        }
        self.depth += 1;
        let (mut block, mut stack, mut place) = (Block::new(), Stack::default(), range.start);
        while place < range.end {
            let (here, rest) = (self.at(place), place..range.end);
            let (action, next) = match here.op {
                _ if here.loop_end.is_some() => self.repeat(rest, &mut block)?,
                JUMP_UNLESS => self.conditional(stack.value()?, rest, around)?,
                PEEK if self.at(place + 4).loop_end.is_some() && self.at(place + 2).op == CALL => {
                    self.each(stack.value()?, rest)?
                }
                PEEK => self.case(stack.value()?, rest, around)?,
                TELL => self.tell(stack.value()?, rest, around)?,
                JUMP => match around {
                    Some(Loop { exit, .. }) if here.operand == exit => {
                        (Action::ExitRepeat, place + 1)
                    }
                    Some(Loop { next, .. }) if here.operand == next => {
                        (Action::NextRepeat, place + 1)
                    }
                    _ => return Err(UNKNOWN.into()),
                },
                // A `case` without labels; or else it drops what a loop or a `case` keeps, before leaving it.
                POP if !stack.is_empty() => (
                    Action::Case(stack.value()?, Vec::new(), Block::new()),
                    place + 1,
                ),
                POP => {
                    place += 1;
                    continue;
                }
                _ => match self.apply(here, &mut stack)? {
                    Some(action) => (action, place + 1),
                    None => {
                        place += 1;
                        continue;
                    }
                },
            };
            if next > range.end || !stack.is_empty() {
                return Err(UNKNOWN.into());
            }
            block.push(statement(action));
            place = next;
        }
        self.depth -= 1;
        stack
            .is_empty()
            .then_some(block)
            .ok_or_else(|| "a value is left over".into())
    }

    /// The one value that these instructions give.
    fn expression(&mut self, range: Range<usize>) -> Read<Expr> {
        let mut stack = Stack::default();
        for place in range {
            if self.apply(self.at(place), &mut stack)?.is_some() {
                return Err(UNKNOWN.into());
            }
        }
        let value = stack.value()?;
        stack
            .is_empty()
            .then_some(value)
            .ok_or_else(|| UNKNOWN.into())
    }

    /// The `JUMP_UNLESS` that ends an expression which starts here.
    fn test_after(&self, range: Range<usize>) -> Option<usize> {
        let end = range
            .into_iter()
            .find(|place| !self.at(*place).gives_a_value())?;
        (self.at(end).op == JUMP_UNLESS).then_some(end)
    }

    /// Where the branch after the test at `test` ends, and where its whole `if` does.
    fn branch_ends(&self, test: usize, limit: usize) -> (usize, usize) {
        let otherwise = self.at(test).operand;
        let last = self.at(otherwise - 1);
        if last.op == JUMP && (otherwise..=limit).contains(&last.operand) {
            (otherwise - 1, last.operand)
        } else {
            (otherwise, otherwise)
        }
    }

    /// `rest` starts at the first test.
    fn conditional(
        &mut self,
        mut condition: Expr,
        rest: Range<usize>,
        around: Option<Loop>,
    ) -> Read<Found> {
        let (mut test, mut branches) = (rest.start, Vec::new());
        let (_, end) = self.branch_ends(test, rest.end);
        if end > rest.end {
            return Err(UNKNOWN.into());
        }
        loop {
            let (branch_end, otherwise) = (self.branch_ends(test, end).0, self.at(test).operand);
            branches.push((condition, self.block(test + 1..branch_end, around)?));
            let next = self
                .test_after(otherwise..end)
                .filter(|_| self.at(otherwise).loop_end.is_none());
            match next.filter(|next| self.branch_ends(*next, end).1 == end) {
                Some(next) => (condition, test) = (self.expression(otherwise..next)?, next),
                None => {
                    return Ok((
                        Action::If(branches, self.block(otherwise..end, around)?),
                        end,
                    ));
                }
            }
        }
    }

    /// `repeat with` is `repeat while` after a `set`, with a step at its end that nothing jumps over.
    fn repeat(&mut self, rest: Range<usize>, before: &mut Block) -> Read<Found> {
        let (start, back) = (rest.start, self.at(rest.start).loop_end.unwrap_or(0));
        let test = self
            .test_after(start..back)
            .filter(|it| self.at(*it).operand == back + 1 && back < rest.end);
        let (test, exit) = (test.ok_or(UNKNOWN)?, back + 1);
        let (step_at, set) = (back.saturating_sub(4), self.at(back - 1));
        let step = self.at(step_at).signed;
        let counts = step_at > test
            && test >= start + 3
            && self.is_at(step_at, &[(INTEGER, None)])
            && [start, step_at + 1]
                .iter()
                .all(|place| self.at(*place).gets(&set))
            && self.at(step_at + 2).op == ADD
            && matches!(
                (step, self.at(test - 1).op),
                (1, LESS_OR_EQUAL) | (-1, GREATER_OR_EQUAL)
            )
            && self.is_at(start.wrapping_sub(1), &[(set.op, Some(set.operand))])
            && !self.at(back).is_target
            && !self.at(start).is_target;
        let is_set = |it: &mut crate::lingo::ast::Statement| {
            counts && matches!(it.action, Action::Put(_, _, Expr::Variable(_)))
        };
        let action = match before.pop_if(is_set).map(|it| it.action) {
            Some(Action::Put(first, _, Expr::Variable(name))) => {
                let range = Box::new([first, self.expression(start + 1..test - 1)?]);
                let body = self.block(
                    test + 1..step_at,
                    Some(Loop {
                        next: step_at,
                        exit,
                    }),
                )?;
                Action::Count(name, range, step, body)
            }
            _ => Action::While(
                self.expression(start..test)?,
                self.block(test + 1..back, Some(Loop { next: back, exit }))?,
            ),
        };
        Ok((action, exit))
    }

    /// `repeat with … in` keeps the list, its length and a counter on the stack.
    fn each(&mut self, list: Expr, rest: Range<usize>) -> Read<Found> {
        let (start, back) = (rest.start, self.at(rest.start + 4).loop_end.unwrap_or(0));
        let head = [
            (PEEK, Some(0)),
            (ARGUMENTS, Some(1)),
            (CALL, None),
            (INTEGER, Some(1)),
            (PEEK, Some(0)),
            (PEEK, Some(2)),
            (LESS_OR_EQUAL, None),
            (JUMP_UNLESS, Some(back + 1)),
            (PEEK, Some(2)),
            (PEEK, Some(1)),
            (ARGUMENTS, Some(2)),
            (CALL, None),
        ];
        let tail = [
            (INTEGER, Some(1)),
            (ADD, None),
            (JUMP_BACK, None),
            (POP, Some(3)),
        ];
        let (set, next) = (self.at(start + head.len()), back - 2);
        if !self.is_at(start, &head)
            || !set.is_set()
            || !self.is_at(next, &tail)
            || back >= rest.end
        {
            return Err(UNKNOWN.into());
        }
        let variable = self.variable(set.op - SET_NAMED + GET_NAMED, set.operand)?;
        let body = self.block(
            start + head.len() + 1..next,
            Some(Loop {
                next,
                exit: back + 1,
            }),
        )?;
        Ok((Action::Each(variable, list, body), back + 2))
    }

    /// The subject stays on the stack until a `POP` at the end. Each value of a label but the last
    /// jumps to the label's statements, and the last jumps past them.
    fn case(&mut self, subject: Expr, rest: Range<usize>, around: Option<Loop>) -> Read<Found> {
        let (mut place, mut arms, mut values, mut end) = (rest.start, Vec::new(), Vec::new(), None);
        while self.is_at(place, &[(PEEK, Some(0))]) {
            let test = self.test_after(place + 1..rest.end).ok_or(UNKNOWN)?;
            values.push(self.expression(place + 1..test - 1)?);
            place = match self.at(test - 1).op {
                NOT_EQUAL => test + 1,
                EQUAL if self.at(test).operand <= rest.end => {
                    let (arm_end, after) = self.branch_ends(test, rest.end);
                    let is_last =
                        self.is_at(after, &[(POP, Some(1))]) && end.is_none_or(|end| end == after);
                    end = Some(is_last.then_some(after).ok_or(UNKNOWN)?);
                    arms.push((
                        std::mem::take(&mut values),
                        self.block(test + 1..arm_end, around)?,
                    ));
                    self.at(test).operand
                }
                _ => return Err(UNKNOWN.into()),
            };
        }
        let end = end.filter(|_| values.is_empty()).ok_or(UNKNOWN)?;
        Ok((
            Action::Case(subject, arms, self.block(place..end, around)?),
            end + 1,
        ))
    }

    fn tell(&mut self, window: Expr, rest: Range<usize>, around: Option<Loop>) -> Read<Found> {
        let mut open = 0;
        let end = rest.clone().find(|place| {
            open +=
                i32::from(self.at(*place).op == TELL) - i32::from(self.at(*place).op == END_TELL);
            open == 0
        });
        let end = end.ok_or("a `tell` has no end")?;
        Ok((
            Action::Tell(window, self.block(rest.start + 1..end, around)?),
            end + 1,
        ))
    }
}
