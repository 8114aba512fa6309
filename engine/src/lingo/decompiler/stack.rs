//! Instructions that do not jump, applied to a stack of expressions.

use super::instructions::*;
use super::{Read, Reading};
use crate::limits;
use crate::lingo::ast::{Action, Chunk, ChunkKind, Expr, Operator, Placement};
use crate::lingo::{Name, Value};
use crate::movie::{Bytecode, Constant, Version};

enum Item {
    Value(Expr),
    /// With whether they are those of a command, whose value is not used.
    Arguments(Vec<Expr>, bool),
}

#[derive(Default)]
pub struct Stack {
    /// Each with how deep it is nested.
    items: Vec<(Item, usize)>,
    /// The deepest that was taken since the last push, which is what the next one is made of.
    taken: usize,
}

impl Stack {
    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    fn pop(&mut self) -> Read<Item> {
        let (item, depth) = self.items.pop().ok_or("an instruction lacks a value")?;
        self.taken = self.taken.max(depth);
        Ok(item)
    }

    fn push(&mut self, item: Item, levels: usize) -> Read<()> {
        let depth = std::mem::take(&mut self.taken) + levels;
        if depth > 2 * limits::NESTING {
            return Err("an expression is nested too deep".into());
        }
        self.items.push((item, depth));
        Ok(())
    }

    pub fn value(&mut self) -> Read<Expr> {
        match self.pop()? {
            Item::Value(value) => Ok(value),
            Item::Arguments(..) => Err("arguments stand where a value should".into()),
        }
    }

    pub fn boxed(&mut self) -> Read<Box<Expr>> {
        self.value().map(Box::new)
    }

    pub fn number(&mut self) -> Read<usize> {
        match self.value()? {
            Expr::Constant(Value::Int(number @ 0..)) => Ok(number as usize),
            _ => Err("an instruction lacks its number".into()),
        }
    }

    /// `None` for the 0 that stands for a part which was not written.
    pub fn optional(&mut self) -> Read<Option<Expr>> {
        Ok(Some(self.value()?).filter(|it| !matches!(it, Expr::Constant(Value::Int(0)))))
    }

    fn arguments(&mut self) -> Read<(Vec<Expr>, bool)> {
        match self.pop()? {
            Item::Arguments(values, is_command) => Ok((values, is_command)),
            Item::Value(_) => Err("a call lacks its arguments".into()),
        }
    }

    /// The first and last line, item, word and char of `of`.
    pub fn chunks(&mut self, mut of: Expr) -> Read<Expr> {
        for kind in [
            ChunkKind::Line,
            ChunkKind::Item,
            ChunkKind::Word,
            ChunkKind::Char,
        ] {
            let (last, first) = (self.optional()?, self.optional()?);
            if first.is_some() {
                // This is how `the last word of …` is written where it is changed.
                let first = first.filter(|it| !matches!(it, Expr::Constant(Value::Int(-30_000))));
                of = Expr::Chunk(Box::new(Chunk {
                    kind,
                    first,
                    last,
                    of,
                }));
                self.taken += 1;
            }
        }
        Ok(of)
    }

    /// A run of operators is one level, however long it is.
    fn operate(&mut self, operator: Operator) -> Read<()> {
        let right = self.value()?;
        self.taken += 1;
        let (first, mut rest, levels) = match self.value()? {
            Expr::Chain(first, rest) => (first, rest, 0),
            left => (Box::new(left), Vec::new(), 1),
        };
        rest.push((operator, right));
        self.push(Item::Value(Expr::Chain(first, rest)), levels)
    }
}

fn operator(op: u8) -> Option<Operator> {
    use Operator::*;
    let arithmetic = [Multiply, Add, Subtract, Divide, Modulo];
    let others = [
        Join,
        JoinWithSpace,
        Less,
        LessOrEqual,
        NotEqual,
        Equal,
        Greater,
        GreaterOrEqual,
        And,
        Or,
    ];
    Some(match usize::from(op) {
        code @ 0x04..=0x08 => arithmetic[code - 0x04],
        code @ 0x0A..=0x13 => others[code - 0x0A],
        0x15 => Contains,
        0x16 => Starts,
        _ => return None,
    })
}

impl Reading<'_> {
    /// Gives the statement, if the instruction ends one.
    pub(super) fn apply(
        &mut self,
        instruction: Instruction,
        stack: &mut Stack,
    ) -> Read<Option<Action>> {
        let Instruction {
            op,
            operand,
            signed,
            ..
        } = instruction;
        let value = match op {
            _ if let Some(operator) = operator(op) => {
                return stack.operate(operator).map(|()| None);
            }
            COMMAND_ARGUMENTS | ARGUMENTS => {
                let mut values = (0..operand)
                    .map(|_| stack.value())
                    .collect::<Read<Vec<_>>>()?;
                values.reverse();
                return stack
                    .push(Item::Arguments(values, op == COMMAND_ARGUMENTS), 1)
                    .map(|()| None);
            }
            CALL_OWN | CALL | CALL_VARIABLE | CALL_IN_TELL | CALL_METHOD => {
                match self.call(op, operand, stack)? {
                    (name, values, true) => {
                        stack.taken = 0;
                        return Ok(Some(command(name, values)));
                    }
                    (name, values, false) => Expr::Call(name, values),
                }
            }
            ZERO => Expr::Constant(0.into()),
            INTEGER | SHORT_INTEGER | LONG_INTEGER => Expr::Constant(signed.into()),
            FLOAT => Expr::Constant(Value::Float(f32::from_bits(operand as u32).into())),
            CONSTANT => Expr::Constant(
                match self
                    .code
                    .constants
                    .get(operand / Bytecode::stride(self.code.version))
                {
                    Some(Constant::Text(text)) => self.repeated(text)?.into(),
                    Some(Constant::Integer(number)) => (*number).into(),
                    Some(Constant::Float(number)) => Value::Float(*number),
                    None => return Err("a constant is missing".into()),
                },
            ),
            SYMBOL => Expr::Constant(Value::Symbol(self.name(operand)?)),
            VARIABLE_NAME => Expr::Variable(self.name(operand)?),
            GET_NAMED..=GET_LOCAL => Expr::Variable(self.variable(op, operand)?),
            NEGATE => Expr::Negate(stack.boxed()?),
            NOT => Expr::Not(stack.boxed()?),
            GET_CHUNK => stack.value().and_then(|of| stack.chunks(of))?,
            GET_FIELD => self.field(stack)?,
            INTERSECTS | WITHIN => {
                let (other, name) = (
                    stack.value()?,
                    if op == WITHIN {
                        "spriteWithin"
                    } else {
                        "spriteIntersects"
                    },
                );
                Expr::Call(Name::new(name), vec![stack.value()?, other])
            }
            LIST => Expr::List(stack.arguments()?.0),
            PROPERTY_LIST => {
                let mut values = stack.arguments()?.0.into_iter();
                Expr::Properties(std::iter::from_fn(|| values.next().zip(values.next())).collect())
            }
            GET_NUMBERED => stack
                .number()
                .and_then(|id| self.numbered(operand, id, stack))?,
            GET_THE => Expr::The(self.name(operand)?),
            GET_OF => Expr::Of(self.name(operand)?, stack.boxed()?),
            THE_FUNCTION => match stack.arguments()?.0 {
                none if none.is_empty() => Expr::The(self.name(operand)?),
                values => Expr::Call(self.name(operand)?, values),
            },
            _ => {
                let action = self.action(instruction, stack);
                stack.taken = 0;
                return action.map(Some);
            }
        };
        stack.push(Item::Value(value), 1).map(|()| None)
    }

    fn action(&mut self, instruction: Instruction, stack: &mut Stack) -> Read<Action> {
        let Instruction { op, operand, .. } = instruction;
        let set = |value, target| Action::Put(value, Placement::Into, target);
        Ok(match op {
            RETURN | RETURN_FROM_METHOD => Action::Return(None),
            SET_NAMED..=SET_LOCAL => set(
                stack.value()?,
                Expr::Variable(self.variable(op - SET_NAMED + GET_NAMED, operand)?),
            ),
            SET_THE => set(stack.value()?, Expr::The(self.name(operand)?)),
            SET_OF => set(
                stack.value()?,
                Expr::Of(self.name(operand)?, stack.boxed()?),
            ),
            SET_NUMBERED => {
                let (id, value) = (stack.number()?, stack.value()?);
                set(value, self.numbered(operand, id, stack)?)
            }
            PUT | PUT_CHUNK => {
                let placement = match operand >> 4 {
                    2 => Placement::After,
                    3 => Placement::Before,
                    _ => Placement::Into,
                };
                let whole = self.container(operand & 15, stack)?;
                let target = if op == PUT {
                    whole
                } else {
                    stack.chunks(whole)?
                };
                Action::Put(stack.value()?, placement, target)
            }
            DELETE_CHUNK => Action::Delete(
                self.container(operand, stack)
                    .and_then(|whole| stack.chunks(whole))?,
            ),
            HILITE => Action::Call(
                Name::new("hilite"),
                vec![self.field(stack).and_then(|field| stack.chunks(field))?],
            ),
            _ => return Err(format!("instruction {op:#04X} is unknown, or out of place")),
        })
    }

    /// The name, the arguments, and whether it is a command.
    fn call(&mut self, op: u8, operand: usize, stack: &mut Stack) -> Read<(Name, Vec<Expr>, bool)> {
        let name = match op {
            CALL_OWN => self.name(
                self.code
                    .routines
                    .get(operand)
                    .ok_or("a handler is missing")?
                    .name
                    .into(),
            )?,
            CALL_VARIABLE => match self.container(operand, stack)? {
                Expr::Variable(name) => name,
                _ => return Err("a field is called".into()),
            },
            _ => self.name(operand)?,
        };
        let (mut values, is_command) = stack.arguments()?;
        // In `a(b, 1)`, the compiler cannot know whether `b` is a method of `a` or a variable.
        if let (CALL_VARIABLE, Some(Expr::Constant(Value::Symbol(first)))) = (op, values.first()) {
            values[0] = Expr::Variable(first.clone());
        }
        Ok((name, values, is_command))
    }

    /// The variable that one of the five instructions gets.
    pub(super) fn variable(&mut self, get: u8, operand: usize) -> Read<Name> {
        let names = match get {
            GET_PARAMETER => &self.routine.parameters,
            GET_LOCAL => &self.routine.locals,
            _ => {
                let name = self.name(operand)?;
                if get == GET_GLOBAL {
                    self.globals.insert(name.clone());
                }
                return Ok(name);
            }
        };
        match names.get(operand / Bytecode::stride(self.code.version)) {
            Some(&Bytecode::NO_NAME) => Ok(Name::new("me")),
            Some(id) => self.name(usize::from(*id)),
            None => Err("a variable is missing".into()),
        }
    }

    /// A variable or a field that is on the stack, by the number of its kind.
    fn container(&mut self, kind: usize, stack: &mut Stack) -> Read<Expr> {
        match kind {
            1..=3 => match stack.value()? {
                Expr::Variable(name) | Expr::Constant(Value::Symbol(name)) => {
                    self.globals.extend((kind == 2).then(|| name.clone()));
                    Ok(Expr::Variable(name))
                }
                _ => Err("a variable has no name".into()),
            },
            4 | 5 => self
                .variable(GET_NAMED + kind as u8 - 1, stack.number()?)
                .map(Expr::Variable),
            6 => self.field(stack),
            _ => Err(format!("{kind} is no kind of variable")),
        }
    }

    /// From Director 5 on, a member has its cast above it on the stack.
    pub(super) fn member(&self, stack: &mut Stack) -> Read<Vec<Expr>> {
        let library = if self.code.version > Version::D4 {
            stack.optional()?
        } else {
            None
        };
        Ok([stack.value()?].into_iter().chain(library).collect())
    }

    pub(super) fn field(&self, stack: &mut Stack) -> Read<Expr> {
        Ok(Expr::Field(Box::new(Expr::Call(
            Name::new("member"),
            self.member(stack)?,
        ))))
    }
}

/// Some statements are compiled as calls.
fn command(name: Name, mut values: Vec<Expr>) -> Action {
    match name.key() {
        "put" => Action::Print(values),
        "return" => Action::Return(values.pop()),
        "play" if values.is_empty() => Action::Call(Name::new("playDone"), values),
        _ => Action::Call(name, values),
    }
}
