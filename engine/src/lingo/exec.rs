//! Running statements.

use super::ast::{Action, Block, Expr, Statement};
use super::eval::{self, eval};
use super::{Flow, Name, Value, World, call, fail};

/// How a block ended.
#[derive(Debug)]
pub enum Outcome {
    Finished,
    NextRepeat,
    ExitRepeat,
    Return(Value),
}

pub fn run(world: &mut dyn World, block: &[Statement]) -> Flow<Outcome> {
    for statement in block {
        world.vm().note(statement);
        world.vm().descend()?;
        let outcome = perform(world, &statement.action);
        world.vm().ascend();
        if !matches!(outcome, Ok(Outcome::Finished)) {
            return outcome;
        }
    }
    Ok(Outcome::Finished)
}

fn perform(world: &mut dyn World, action: &Action) -> Flow<Outcome> {
    let done = match action {
        Action::Call(name, arguments) => call::command(world, name, arguments),
        Action::Print(values) => print(world, values),
        Action::Put(value, placement, target) => {
            eval(world, value).and_then(|value| eval::put(world, value, *placement, target))
        }
        Action::Delete(target) => eval::delete(world, target),
        Action::If(branches, otherwise) => return choose(world, branches, otherwise),
        Action::Case(subject, arms, otherwise) => return case(world, subject, arms, otherwise),
        Action::While(condition, body) => {
            return repeat(world, body, &mut |world| eval(world, condition)?.truth());
        }
        Action::Count(variable, range, step, body) => {
            return count(world, variable, range, *step, body);
        }
        Action::Each(variable, list, body) => return each(world, variable, list, body),
        Action::Tell(window, body) => return tell(world, window, body),
        Action::Return(None) => return Ok(Outcome::Return(Value::Void)),
        Action::Return(Some(value)) => return eval(world, value).map(Outcome::Return),
        Action::Fail(why) => fail(why),
        Action::ExitRepeat => return Ok(Outcome::ExitRepeat),
        Action::NextRepeat => return Ok(Outcome::NextRepeat),
    };
    done.map(|()| Outcome::Finished)
}

fn print(world: &mut dyn World, values: &[Expr]) -> Flow<()> {
    let mut shown = Vec::new();
    for value in eval::eval_all(world, values)? {
        shown.push(world.vm().show(&value)?);
    }
    world.log(&format!("-- {}", shown.join(" ")))
}

fn choose(world: &mut dyn World, branches: &[(Expr, Block)], otherwise: &Block) -> Flow<Outcome> {
    for (condition, block) in branches {
        if eval(world, condition)?.truth()? {
            return run(world, block);
        }
    }
    run(world, otherwise)
}

fn case(
    world: &mut dyn World,
    subject: &Expr,
    arms: &[(Vec<Expr>, Block)],
    otherwise: &Block,
) -> Flow<Outcome> {
    let subject = eval(world, subject)?;
    for (labels, block) in arms {
        for label in labels {
            let label = eval(world, label)?;
            if world.vm().equal(&subject, &label)? {
                return run(world, block);
            }
        }
    }
    run(world, otherwise)
}

/// Runs `body` for as long as `again` says.
fn repeat(
    world: &mut dyn World,
    body: &Block,
    again: &mut dyn FnMut(&mut dyn World) -> Flow<bool>,
) -> Flow<Outcome> {
    while again(world)? {
        world.vm().spend(1)?;
        world.vm().rounds += 1;
        match run(world, body)? {
            Outcome::Finished | Outcome::NextRepeat => {}
            Outcome::ExitRepeat => break,
            returned @ Outcome::Return(_) => return Ok(returned),
        }
    }
    Ok(Outcome::Finished)
}

/// The body may change the variable, and the last value is worked out anew each time round.
fn count(
    world: &mut dyn World,
    variable: &Name,
    [first, last]: &[Expr; 2],
    step: i32,
    body: &Block,
) -> Flow<Outcome> {
    let mut first = Some(eval(world, first)?.int()?);
    repeat(world, body, &mut |world| {
        let next = match first.take() {
            Some(first) => Some(first),
            None => world
                .vm()
                .variable(variable)
                .unwrap_or_default()
                .int()?
                .checked_add(step),
        };
        let Some(next) = next else { return Ok(false) };
        world.vm().assign(variable, next.into());
        let last = eval(world, last)?.int()?;
        Ok(if step > 0 { next <= last } else { next >= last })
    })
}

fn each(world: &mut dyn World, variable: &Name, list: &Expr, body: &Block) -> Flow<Outcome> {
    let list = eval(world, list)?.list()?.clone();
    let mut items = (0..).map_while(|index| list.item(index));
    repeat(world, body, &mut |world| {
        Ok(items
            .next()
            .map(|item| world.vm().assign(variable, item))
            .is_some())
    })
}

fn tell(world: &mut dyn World, window: &Expr, body: &Block) -> Flow<Outcome> {
    let window = eval(world, window)?;
    let mut outcome = Outcome::Finished;
    world.tell(&window, &mut |world| {
        run(world, body).map(|ended| outcome = ended)
    })?;
    Ok(outcome)
}
