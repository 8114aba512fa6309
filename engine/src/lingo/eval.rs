//! Evaluating expressions, and storing into them.

use super::ast::{Chunk, Expr, Operator, Placement};
use super::builtins::lists;
use super::chunks::Cutter;
use super::list::Kind;
use super::{Args, Flow, Handle, List, Name, Value, Vm, World, call, fail, parser};
use crate::limits;
use crate::movie::Version;

pub fn eval(world: &mut dyn World, expression: &Expr) -> Flow<Value> {
    world.vm().descend()?;
    let value = match expression {
        Expr::Constant(value) => Ok(value.clone()),
        Expr::Variable(name) => Ok(world
            .vm()
            .variable(name)
            .unwrap_or_else(|| undeclared(world.vm(), name))),
        Expr::Call(name, arguments) => {
            call::call(world, name, arguments).map(|returned| returned.value)
        }
        Expr::Chain(first, rest) => chain(world, first, rest),
        _ => compound(world, expression),
    };
    world.vm().ascend();
    value
}

/// Up to Director 4, a member may be named by its place in the cast window, from `A11` to `H88`.
fn undeclared(vm: &Vm, name: &Name) -> Value {
    match *name.key().as_bytes() {
        [bank @ b'a'..=b'h', row @ b'1'..=b'8', column @ b'1'..=b'8']
            if vm.version == Version::D4 =>
        {
            (64 * i32::from(bank - b'a') + 8 * i32::from(row - b'1') + i32::from(column - b'0'))
                .into()
        }
        _ => Value::Void,
    }
}

pub fn eval_all(world: &mut dyn World, expressions: &[Expr]) -> Flow<Vec<Value>> {
    let mut values = Vec::with_capacity(expressions.len());
    for expression in expressions {
        values.push(eval(world, expression)?);
    }
    Ok(values)
}

/// What `value()` makes of a string: VOID unless it is an expression.
pub fn value_of(world: &mut dyn World, source: &str) -> Flow<Value> {
    world.vm().spend(source.len())?;
    parser::expression(source).map_or(Ok(Value::Void), |expression| eval(world, &expression))
}

fn chain(world: &mut dyn World, first: &Expr, rest: &[(Operator, Expr)]) -> Flow<Value> {
    let mut left = eval(world, first)?;
    for (operator, right) in rest {
        let right = eval(world, right)?;
        left = world.vm().apply(*operator, &left, &right)?;
    }
    Ok(left)
}

/// The rarer kinds are kept out of [`eval`], whose stack frame every level of recursion pays for.
fn compound(world: &mut dyn World, expression: &Expr) -> Flow<Value> {
    match expression {
        Expr::List(items) => eval_all(world, items).map(Value::from),
        Expr::Properties(pairs) => {
            let (mut keys, mut items) = (Vec::new(), Vec::new());
            for (key, item) in pairs {
                keys.push(eval(world, key)?);
                items.push(eval(world, item)?);
            }
            Ok(Value::List(List::new(Kind::Properties, keys, items)))
        }
        Expr::Negate(inner) => {
            let inner = eval(world, inner)?;
            world.vm().apply(Operator::Subtract, &Value::Int(0), &inner)
        }
        Expr::Not(inner) => Ok((!eval(world, inner)?.truth()?).into()),
        Expr::The(name) => match name.key() {
            "result" => Ok(world.vm().result.clone()),
            "itemdelimiter" => Ok(world.vm().item_delimiter.to_string().into()),
            "floatprecision" => Ok(world.vm().float_digits.into()),
            "paramcount" => Ok(world
                .vm()
                .calls
                .last()
                .map_or(0, |call| call.arguments.len())
                .into()),
            "maxinteger" => Ok(i32::MAX.into()),
            "pi" => Ok(Value::Float(std::f64::consts::PI)),
            _ => world.get(None, name),
        },
        Expr::Of(name, owner) => {
            let owner = eval_owner(world, owner)?;
            property(world, &owner, name)
        }
        Expr::Index(pair) => {
            let pair = eval_all(world, &pair[..])?;
            lists::index(world.vm(), Args(&pair))
        }
        Expr::Field(member) => {
            let member = field(world, member)?;
            world.get(Some(&member), &Name::new("text"))
        }
        Expr::Chunk(chunk) => {
            let whole = eval(world, &chunk.of)?;
            let text = world.vm().text(&whole)?;
            let (cutter, first, last) = select(world, chunk, &text)?;
            Ok(cutter
                .find(&text, first, last)
                .map_or("", |span| &text[span])
                .into())
        }
        Expr::ChunkCount(kind, whole) => {
            let whole = eval(world, whole)?;
            let vm = world.vm();
            Ok(Cutter::new(*kind, vm.item_delimiter)
                .count(&vm.text(&whole)?)
                .into())
        }
        Expr::Constant(_) | Expr::Variable(_) | Expr::Call(..) | Expr::Chain(..) => {
            eval(world, expression)
        }
    }
}

fn eval_owner(world: &mut dyn World, owner: &Expr) -> Flow<Value> {
    match owner {
        Expr::Field(member) => field(world, member).map(Value::Handle),
        _ => eval(world, owner),
    }
}

fn field(world: &mut dyn World, member: &Expr) -> Flow<Handle> {
    let which = eval(world, member)?;
    match world.command(&Name::new("member"), Args(std::slice::from_ref(&which)))? {
        Some(Value::Handle(member)) => Ok(member),
        _ => which.mismatch("a field"),
    }
}

fn property(world: &mut dyn World, owner: &Value, name: &Name) -> Flow<Value> {
    let found = match owner {
        Value::Handle(handle) => return world.get(Some(handle), name),
        Value::Object(object) => object.get(name),
        Value::List(list) => lists::property(world.vm(), list, name)?,
        Value::Text(text) if name.key() == "length" => Some(text.chars().count().into()),
        _ => None,
    };
    found.map_or_else(
        || fail(format!("{} has no property {name}", owner.brief())),
        Ok,
    )
}

/// Which chunks of `text` an expression means.
fn select(world: &mut dyn World, chunk: &Chunk, text: &str) -> Flow<(Cutter, i32, i32)> {
    let first = chunk
        .first
        .as_ref()
        .map(|first| eval(world, first)?.int())
        .transpose()?;
    let last = chunk
        .last
        .as_ref()
        .map(|last| eval(world, last)?.int())
        .transpose()?;
    let cutter = Cutter::new(chunk.kind, world.vm().item_delimiter);
    let first = first.unwrap_or_else(|| cutter.count(text) as i32);
    Ok((cutter, first, last.unwrap_or(first)))
}

/// `put VALUE into`, `before` or `after TARGET`; also `set`.
pub fn put(world: &mut dyn World, value: Value, placement: Placement, target: &Expr) -> Flow<()> {
    if placement == Placement::Into && !matches!(target, Expr::Chunk(_)) {
        return store(world, target, value);
    }
    let new = world.vm().text(&value)?;
    edit(world, target, &mut |old| {
        Some(match placement {
            Placement::Into => new.to_string(),
            Placement::Before => [&new, old].concat(),
            Placement::After => [old, &new].concat(),
        })
    })
}

pub fn delete(world: &mut dyn World, target: &Expr) -> Flow<()> {
    edit(world, target, &mut |_| None)
}

/// Replaces the text of `target` with what `change` makes of it, or deletes it for `None`.
fn edit(
    world: &mut dyn World,
    target: &Expr,
    change: &mut dyn FnMut(&str) -> Option<String>,
) -> Flow<()> {
    let mut chunks = Vec::new();
    let mut container = target;
    while let Expr::Chunk(chunk) = container {
        chunks.push(&**chunk);
        container = &chunk.of;
    }
    let whole = eval(world, container)?;
    let whole = world.vm().text(&whole)?;
    let edited = edit_within(world, &whole, &chunks, change)?.unwrap_or_default();
    store(world, container, Value::checked_text(edited)?)
}

/// `chunks` has the outermost last.
fn edit_within(
    world: &mut dyn World,
    text: &str,
    chunks: &[&Chunk],
    change: &mut dyn FnMut(&str) -> Option<String>,
) -> Flow<Option<String>> {
    let Some((chunk, inner)) = chunks.split_last() else {
        return Ok(change(text));
    };
    let (cutter, first, last) = select(world, chunk, text)?;
    let span = cutter.find(text, first, last);
    let part = edit_within(
        world,
        span.clone().map_or("", |span| &text[span]),
        inner,
        change,
    )?;
    let mut edited = text.to_owned();
    match (span, part) {
        (Some(span), Some(part)) => edited.replace_range(span, &part),
        (Some(span), None) => edited.replace_range(cutter.with_separator(text, span), ""),
        (None, Some(part)) => edited.extend(
            cutter
                .padding(text, first)
                .take(limits::STRING_BYTES + 1)
                .chain(part.chars()),
        ),
        (None, None) => {}
    }
    Ok(Some(edited))
}

fn store(world: &mut dyn World, target: &Expr, value: Value) -> Flow<()> {
    match target {
        Expr::Variable(name) => world.vm().assign(name, value),
        Expr::The(name) => match name.key() {
            "itemdelimiter" => {
                world.vm().item_delimiter = value.words()?.chars().next().unwrap_or(',')
            }
            "floatprecision" => {
                world.vm().float_digits = value.int()?.unsigned_abs().min(15) as usize
            }
            "randomseed" => world.vm().random.0 = value.int()? as u64,
            _ => world.set(None, name, value)?,
        },
        Expr::Of(name, owner) => match eval_owner(world, owner)? {
            Value::Handle(handle) => world.set(Some(&handle), name, value)?,
            Value::Object(object) if object.set(name, &value) => {}
            Value::List(list) if lists::set_property(world.vm(), &list, name, &value)? => {}
            owner => return fail(format!("{} has no property {name}", owner.brief())),
        },
        Expr::Index(pair) => {
            let mut arguments = eval_all(world, &pair[..])?;
            arguments.push(value);
            lists::set_index(world.vm(), Args(&arguments))?;
        }
        Expr::Field(member) => {
            let member = field(world, member)?;
            world.set(Some(&member), &Name::new("text"), value)?;
        }
        _ => return fail("only a variable, a property, a field or a chunk of one can be changed"),
    }
    Ok(())
}

/// A property hides an argument of the same name, as in Director 4.
impl Vm {
    pub(super) fn variable(&self, name: &Name) -> Option<Value> {
        let running = self.calls.last()?;
        if running.owner.script.properties.contains(name) {
            return running.owner.get(name);
        }
        match running.locals.iter().find(|(local, _)| local == name) {
            Some((_, value)) => Some(value.clone()),
            None if self.is_global(name) => {
                Some(self.globals.get(name).cloned().unwrap_or_default())
            }
            None => running.owner.get(name),
        }
    }

    pub(super) fn assign(&mut self, name: &Name, value: Value) {
        let global = self.is_global(name);
        let Some(running) = self.calls.last_mut() else {
            return;
        };
        if running.owner.script.properties.contains(name) {
            running.owner.set(name, &value);
        } else if let Some((_, local)) = running.locals.iter_mut().find(|(local, _)| local == name)
        {
            *local = value;
        } else if global {
            self.globals.insert(name.clone(), value);
        } else {
            running.locals.push((name.clone(), value));
        }
    }

    fn is_global(&self, name: &Name) -> bool {
        let running = self.calls.last();
        running.is_some_and(|call| {
            call.handler.globals.contains(name) || call.owner.script.globals.contains(name)
        })
    }
}
