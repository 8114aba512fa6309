//! Operators. Both sides have been evaluated by now: `and` and `or` do not short-circuit.

use std::cmp::Ordering;
use std::rc::Rc;

use super::ast::Operator;
use super::list::Kind;
use super::{Flow, List, Value, Vm, fail};
use crate::limits;

impl Vm {
    pub(super) fn apply(&mut self, operator: Operator, left: &Value, right: &Value) -> Flow<Value> {
        let truth = match operator {
            Operator::Or => left.truth()? | right.truth()?,
            Operator::And => left.truth()? & right.truth()?,
            Operator::Equal => self.equal(left, right)?,
            Operator::NotEqual => !self.equal(left, right)?,
            Operator::Less => self.compare(left, right)?.is_lt(),
            Operator::LessOrEqual => self.compare(left, right)?.is_le(),
            Operator::Greater => self.compare(left, right)?.is_gt(),
            Operator::GreaterOrEqual => self.compare(left, right)?.is_ge(),
            Operator::Contains => self.folded(left)?.contains(&self.folded(right)?),
            Operator::Starts => self.folded(left)?.starts_with(&self.folded(right)?),
            Operator::Join | Operator::JoinWithSpace => {
                let between = if operator == Operator::Join { "" } else { " " };
                return Value::checked_text(
                    [&self.text(left)?, between, &self.text(right)?].concat(),
                );
            }
            _ => return self.arithmetic(operator, left, right, 0),
        };
        Ok(truth.into())
    }

    /// The text of a value without its case.
    pub(super) fn folded(&mut self, value: &Value) -> Flow<String> {
        Ok(self.text(value)?.to_lowercase())
    }

    pub fn equal(&mut self, left: &Value, right: &Value) -> Flow<bool> {
        Ok(self.compare(left, right)?.is_eq())
    }

    pub fn compare(&mut self, left: &Value, right: &Value) -> Flow<Ordering> {
        self.compare_at(left, right, 0)
    }

    fn compare_at(&mut self, left: &Value, right: &Value, depth: usize) -> Flow<Ordering> {
        self.visit(depth)?;
        Ok(match (left, right) {
            (Value::Int(left), Value::Int(right)) => left.cmp(right),
            (Value::Symbol(left), Value::Symbol(right)) => left.cmp(right),
            (Value::Text(_), Value::Text(_)) => self.folded(left)?.cmp(&self.folded(right)?),
            (Value::List(left), Value::List(right)) if left.is(right) => Ordering::Equal,
            (Value::List(left), Value::List(right)) => {
                let (left, right) = (left.borrow(), right.borrow());
                let keys = left.keys().iter().zip(right.keys());
                for (left, right) in left.items().iter().zip(right.items()).chain(keys) {
                    let order = self.compare_at(left, right, depth + 1)?;
                    if order.is_ne() {
                        return Ok(order);
                    }
                }
                (left.items().len(), left.keys().len())
                    .cmp(&(right.items().len(), right.keys().len()))
            }
            (Value::Object(left), Value::Object(right)) => {
                (left.serial, &left.script.name)
                    .cmp(&(right.serial, &right.script.name))
                    .then(
                        // Two movies may each have a script of the same name.
                        if Rc::ptr_eq(left, right) {
                            Ordering::Equal
                        } else {
                            Ordering::Less
                        },
                    )
            }
            (Value::List(_) | Value::Object(_), _) => Ordering::Greater,
            (_, Value::List(_) | Value::Object(_)) => Ordering::Less,
            (Value::Void, Value::Text(_)) => Ordering::Less,
            (Value::Text(_), Value::Void) => Ordering::Greater,
            _ if left.as_number().is_some() && right.as_number().is_some() => left
                .float()?
                .partial_cmp(&right.float()?)
                .unwrap_or(Ordering::Less),
            _ => self.folded(left)?.cmp(&self.folded(right)?),
        })
    }

    /// Counts a step into a list, which may hold itself.
    pub(super) fn visit(&mut self, depth: usize) -> Flow<()> {
        if depth > limits::NESTING {
            return fail(format!(
                "a list holds itself, or is nested over {} deep",
                limits::NESTING
            ));
        }
        self.spend(1)
    }

    /// With a list on either side, it works on each item.
    fn arithmetic(
        &mut self,
        operator: Operator,
        left: &Value,
        right: &Value,
        depth: usize,
    ) -> Flow<Value> {
        let (model, length) = match (left, right) {
            (Value::List(left), Value::List(right)) => (left, left.len().min(right.len())),
            (Value::List(list), _) | (_, Value::List(list)) => (list, list.len()),
            _ => return calculate(operator, left, right),
        };
        let side = |value: &Value, index| match value {
            Value::List(list) => list.item(index).unwrap_or_default(),
            scalar => scalar.clone(),
        };
        let mut items = Vec::new();
        for index in 0..length {
            self.visit(depth)?;
            items.push(self.arithmetic(
                operator,
                &side(left, index),
                &side(right, index),
                depth + 1,
            )?);
        }
        let model = model.borrow();
        let cut_short = length < model.items().len() && model.kind != Kind::Properties;
        let keys = model.keys().iter().take(length).cloned().collect();
        Ok(Value::List(List::new(
            if cut_short { Kind::Linear } else { model.kind },
            keys,
            items,
        )))
    }
}

/// Integers wrap at 32 bits, and their division drops the remainder.
fn calculate(operator: Operator, left: &Value, right: &Value) -> Flow<Value> {
    let whole = match (left.as_number(), right.as_number()) {
        (Some(Value::Int(left)), Some(Value::Int(right))) => Some((left, right)),
        _ if operator == Operator::Modulo => Some((left.int()?, right.int()?)),
        _ => None,
    };
    if let Some((left, right)) = whole {
        return Ok(Value::Int(match operator {
            Operator::Add => left.wrapping_add(right),
            Operator::Subtract => left.wrapping_sub(right),
            Operator::Multiply => left.wrapping_mul(right),
            _ if right == 0 => return fail("division by zero"),
            Operator::Divide => left.wrapping_div(right),
            _ => left.wrapping_rem(right),
        }));
    }
    let (left, right) = (left.float()?, right.float()?);
    Ok(Value::Float(match operator {
        Operator::Add => left + right,
        Operator::Subtract => left - right,
        Operator::Multiply => left * right,
        _ if right == 0.0 => return fail("division by zero"),
        _ => left / right,
    }))
}
