//! Finding what a name calls, and calling it.

use std::rc::Rc;

use super::ast::{Expr, Handler};
use super::builtins::{self, lists};
use super::eval::eval_all;
use super::exec::{self, Outcome};
use super::vm::Activation;
use super::{Flow, Handle, Name, Object, Stop, Value, World, fail};
use crate::limits;

/// The arguments of a call. One that was left out is VOID.
#[derive(Debug, Clone, Copy)]
pub struct Args<'a>(pub &'a [Value]);

impl<'a> Args<'a> {
    pub fn get(self, index: usize) -> &'a Value {
        self.0.get(index).unwrap_or(const { &Value::Void })
    }

    pub fn int(self, index: usize) -> Flow<i32> {
        self.get(index).int()
    }

    pub fn after(self, skipped: usize) -> &'a [Value] {
        self.0.get(skipped..).unwrap_or_default()
    }
}

pub struct Returned {
    pub value: Value,
    /// Only what a handler or method returns becomes `the result`.
    from_handler: bool,
}

/// A call whose value is not used, and so becomes `the result`.
pub fn command(world: &mut dyn World, name: &Name, arguments: &[Expr]) -> Flow<()> {
    let returned = call(world, name, arguments)?;
    if returned.from_handler && !returned.value.is_void() {
        world.vm().result = returned.value;
    }
    Ok(())
}

pub fn call(world: &mut dyn World, name: &Name, arguments: &[Expr]) -> Flow<Returned> {
    let handled = |value| Returned {
        value,
        from_handler: true,
    };
    // In `object(mMethod, 1)` the first argument is a name, and is not evaluated.
    if let [Expr::Variable(method), rest @ ..] = arguments
        && let Some(receiver) = old_style_receiver(world, name)
    {
        let values = eval_all(world, rest)?;
        return old_style_method(world, &receiver, method, values).map(handled);
    }
    let mut values = eval_all(world, arguments)?;
    if let ("birth" | "new", Some(Value::Object(parent))) = (name.key(), values.first())
        && parent.serial == 0
    {
        let child = world.vm().instantiate(&parent.script);
        let born = send(world, &child, name, true, &values.split_off(1))?;
        return Ok(handled(born.unwrap_or(Value::Object(child))));
    }
    if let Some((owner, handler)) = find_handler(world, name, values.first()) {
        return invoke(world, owner, handler, values, None).map(handled);
    }
    builtin(world, name, Args(&values)).map(|value| Returned {
        value,
        from_handler: false,
    })
}

fn builtin(world: &mut dyn World, name: &Name, args: Args) -> Flow<Value> {
    let found = match builtins::call(world, name, args)? {
        None => world.command(name, args)?,
        found => found,
    };
    found.map_or_else(|| fail(format!("unknown command or handler {name}")), Ok)
}

/// A method of the first argument, else a handler of the running script, else one of a movie script.
fn find_handler(
    world: &mut dyn World,
    name: &Name,
    first: Option<&Value>,
) -> Option<(Rc<Object>, Rc<Handler>)> {
    if let Some(Value::Object(object)) = first
        && let Some(method) = object.handler(name)
    {
        return Some(method);
    }
    let running = world.vm().calls.last().map(|call| call.owner.clone());
    let own =
        running.filter(|owner| !owner.script.is_factory && owner.script.handler(name).is_some());
    own.or_else(|| world.movie_script(name))?.handler(name)
}

/// Sends a message to an object; `None` if neither it nor an ancestor has the handler.
/// With `as_me`, the object goes before the other arguments.
pub fn send(
    world: &mut dyn World,
    object: &Rc<Object>,
    message: &Name,
    as_me: bool,
    rest: &[Value],
) -> Flow<Option<Value>> {
    let Some((owner, handler)) = object.handler(message) else {
        return Ok(None);
    };
    let me = Value::Object(object.clone());
    if owner.script.is_factory {
        return invoke(world, owner, handler, rest.to_vec(), Some(me)).map(Some);
    }
    let arguments = as_me
        .then_some(me)
        .into_iter()
        .chain(rest.iter().cloned())
        .collect();
    invoke(world, owner, handler, arguments, None).map(Some)
}

/// Runs the lines of a script that are outside its handlers; `None` if it has none.
pub fn run_loose(world: &mut dyn World, object: &Rc<Object>) -> Flow<Option<Value>> {
    let loose = object.script.loose.clone();
    loose
        .map(|loose| invoke(world, object.clone(), loose, Vec::new(), None))
        .transpose()
}

/// A factory's methods get `me` without naming it.
fn invoke(
    world: &mut dyn World,
    owner: Rc<Object>,
    handler: Rc<Handler>,
    arguments: Vec<Value>,
    me: Option<Value>,
) -> Flow<Value> {
    let given = arguments
        .iter()
        .cloned()
        .chain(std::iter::repeat(Value::Void));
    let mut locals: Vec<_> = handler.parameters.iter().cloned().zip(given).collect();
    locals.extend(me.map(|me| (Name::new("me"), me)));
    activate(
        world,
        Activation {
            owner,
            handler,
            arguments,
            locals,
            line: 0,
        },
    )
    .map(|(value, _)| value)
}

/// Runs a handler, and gives what it returned and the variables that it ended with.
pub(super) fn activate(
    world: &mut dyn World,
    activation: Activation,
) -> Flow<(Value, Vec<(Name, Value)>)> {
    let vm = world.vm();
    if vm.calls.len() == limits::CALL_DEPTH {
        return fail(format!(
            "handlers are nested over {} deep",
            limits::CALL_DEPTH
        ));
    }
    vm.spend(1 + activation.locals.len())?;
    let handler = activation.handler.clone();
    vm.calls.push(activation);
    let outcome = exec::run(world, &handler.body);
    let ended = if matches!(outcome, Err(Stop::Error(_))) {
        None
    } else {
        world.vm().calls.pop()
    };
    let value = match outcome? {
        Outcome::Return(value) => value,
        _ => Value::Void,
    };
    Ok((value, ended.map(|ended| ended.locals).unwrap_or_default()))
}

/// The factory, XObject or instance of either that a name stands for.
fn old_style_receiver(world: &mut dyn World, name: &Name) -> Option<Value> {
    match world.vm().variable(name) {
        Some(Value::Object(object)) if object.script.is_factory => Some(Value::Object(object)),
        Some(xobject @ Value::Handle(Handle::XObject(_) | Handle::File(_))) => Some(xobject),
        _ if let Some(own) = world.vm().xobjects.iter().find(|it| *it == name) => {
            Some(Handle::XObject(own.clone()).into())
        }
        _ => world.factory(name).map(Value::Object),
    }
}

fn old_style_method(
    world: &mut dyn World,
    receiver: &Value,
    method: &Name,
    values: Vec<Value>,
) -> Flow<Value> {
    let args = Args(&values);
    let object = match receiver {
        Value::Handle(xobject) => return world.method(xobject, method, args),
        Value::Object(object) => object,
        _ => return receiver.mismatch("an object"),
    };
    if method.key() == "mnew" {
        let child = world.vm().instantiate(&object.script);
        send(world, &child, method, false, &values)?;
        return Ok(Value::Object(child));
    }
    let (method, args) = match method.key() {
        "mperform" => (args.get(0).name()?, Args(args.after(1))),
        _ => (method.clone(), args),
    };
    if let Some(value) = send(world, object, &method, false, args.0)? {
        return Ok(value);
    }
    Ok(match method.key() {
        "mdispose" => Value::Void,
        "mname" => object.script.name.as_str().into(),
        "mrespondsto" | "minstancerespondsto" => {
            object.handler(&args.get(0).name()?).is_some().into()
        }
        "mget" => lists::lookup(world.vm(), &object.properties, &args.int(0)?.into())?
            .unwrap_or(Value::Int(0)),
        "mput" => {
            lists::put(
                world.vm(),
                &object.properties,
                &args.int(0)?.into(),
                args.get(1),
            )?;
            Value::Void
        }
        _ => {
            return fail(format!(
                "factory {} has no method {method}",
                object.script.name
            ));
        }
    })
}
