//! The functions and commands that belong to the language, and need no movie.

pub mod lists;

use std::rc::Rc;

use super::ast::{ChunkKind, Script};
use super::call::activate;
use super::chunks::Cutter;
use super::list::Kind;
use super::vm::Activation;
use super::{Args, Flow, Handle, Name, Object, Stop, Value, Vm, World, fail, send, value_of};

/// `None` if there is no such function.
pub fn call(world: &mut dyn World, name: &Name, args: Args) -> Flow<Option<Value>> {
    let first = args.get(0);
    Ok(Some(match name.key() {
        "nothing" => Value::Void,
        "abort" => return Err(Stop::Abort),
        "value" => match first.as_str() {
            Some(source) => value_of(world, source)?,
            None => first.clone(),
        },
        "do" => return run_text(world, &first.words()?).map(Some),
        "call" => return call_each(world, args).map(Some),
        "param" => {
            let index = usize::try_from(args.int(0)?)
                .ok()
                .and_then(|number| number.checked_sub(1));
            let running = world.vm().calls.last();
            running
                .and_then(|call| call.arguments.get(index?).cloned())
                .unwrap_or_default()
        }
        "clearglobals" => {
            world.vm().globals.clear();
            Value::Void
        }
        key => {
            let vm = world.vm();
            for family in [kinds, numbers, strings, lists::call] {
                if let Some(value) = family(vm, key, args)? {
                    return Ok(Some(value));
                }
            }
            return Ok(None);
        }
    }))
}

/// `do`: the text sees the variables of the handler that runs it.
fn run_text(world: &mut dyn World, source: &str) -> Flow<Value> {
    let vm = world.vm();
    vm.spend(source.len())?;
    let mut script = Script::parse("do", source)
        .or_else(|error| fail(format!("the text given to do, {error}")))?;
    let (Some(handler), Some(caller)) = (script.loose.clone(), vm.calls.last()) else {
        return Ok(Value::Void);
    };
    let outer = &caller.owner.script;
    script
        .globals
        .extend(caller.handler.globals.iter().chain(&outer.globals).cloned());
    script.properties = outer.properties.clone();
    let properties = caller.owner.properties.clone();
    let owner = Rc::new(Object {
        script: Rc::new(script),
        serial: caller.owner.serial,
        properties,
    });
    let (arguments, locals) = (caller.arguments.clone(), caller.locals.clone());
    let (value, locals) = activate(
        world,
        Activation {
            owner,
            handler,
            arguments,
            locals,
            line: 0,
        },
    )?;
    if let Some(caller) = world.vm().calls.last_mut() {
        caller.locals = locals;
    }
    Ok(value)
}

/// `call(#message, objects, …)`. A lone object must have the handler; those in a list need not.
fn call_each(world: &mut dyn World, args: Args) -> Flow<Value> {
    let (message, rest) = (args.get(0).name()?, args.after(2));
    if let Value::Object(object) = args.get(1) {
        let answer = send(world, object, &message, true, rest)?;
        return answer.map_or_else(
            || fail(format!("{} has no handler {message}", args.get(1).brief())),
            Ok,
        );
    }
    let mut last = Value::Void;
    for item in args.get(1).list()?.to_vec() {
        world.vm().spend(1)?;
        if let Value::Object(object) = item {
            last = send(world, &object, &message, true, rest)?.unwrap_or(last);
        }
    }
    Ok(last)
}

fn kinds(_: &mut Vm, key: &str, args: Args) -> Flow<Option<Value>> {
    let value = args.get(0);
    Ok(Some(match key {
        "voidp" => value.is_void().into(),
        "integerp" => matches!(value, Value::Int(_)).into(),
        "floatp" => matches!(value, Value::Float(_)).into(),
        "stringp" => matches!(value, Value::Text(_)).into(),
        "symbolp" => matches!(value, Value::Symbol(_)).into(),
        "listp" => matches!(value, Value::List(_)).into(),
        "objectp" => matches!(value, Value::List(_) | Value::Object(_) | Value::Handle(_)).into(),
        "ilk" if args.0.len() == 1 => Value::symbol(ilk(value)),
        "ilk" => match args.get(1).name()?.key() {
            "list" => matches!(value, Value::List(_)),
            "linearlist" => ilk(value) == "list",
            other => ilk(value).eq_ignore_ascii_case(other),
        }
        .into(),
        _ => return Ok(None),
    }))
}

fn ilk(value: &Value) -> &'static str {
    match value {
        Value::Void => "void",
        Value::Int(_) => "integer",
        Value::Float(_) => "float",
        Value::Text(_) => "string",
        Value::Symbol(_) => "symbol",
        Value::List(list) => match list.borrow().kind {
            Kind::Linear => "list",
            Kind::Properties => "propList",
            Kind::Point => "point",
            Kind::Rect => "rect",
        },
        Value::Object(object) if object.serial == 0 => "script",
        Value::Object(_) | Value::Handle(Handle::XObject(_) | Handle::File(_)) => "instance",
        Value::Handle(Handle::Sound(_)) => "sound",
        Value::Handle(Handle::Library(_)) => "castLib",
        Value::Handle(Handle::Sprite(_)) => "sprite",
        Value::Handle(Handle::Member(_)) => "member",
        Value::Handle(Handle::Stage | Handle::Window(_)) => "window",
    }
}

fn numbers(vm: &mut Vm, key: &str, args: Args) -> Flow<Option<Value>> {
    let value = args.get(0);
    let float =
        |function: fn(f64) -> f64| value.float().map(|number| Value::Float(function(number)));
    Ok(Some(match key {
        "integer" => value.int().map_or(Value::Void, Value::Int),
        "float" => value.float().map_or_else(|_| value.clone(), Value::Float),
        "abs" => match value.as_number() {
            Some(Value::Int(number)) => number.wrapping_abs().into(),
            _ => float(f64::abs)?,
        },
        "sqrt" if matches!(value, Value::Int(_)) => float(f64::sqrt)?.int()?.into(),
        "sqrt" => float(f64::sqrt)?,
        "sin" => float(f64::sin)?,
        "cos" => float(f64::cos)?,
        "tan" => float(f64::tan)?,
        "atan" => float(f64::atan)?,
        "exp" => float(f64::exp)?,
        "log" => float(f64::ln)?,
        "pi" => Value::Float(std::f64::consts::PI),
        "power" => Value::Float(value.float()?.powf(args.get(1).float()?)),
        "random" => vm.random.up_to(value.int()?).into(),
        _ => return Ok(None),
    }))
}

fn strings(vm: &mut Vm, key: &str, args: Args) -> Flow<Option<Value>> {
    let value = args.get(0);
    Ok(Some(match key {
        "string" => Value::checked_text(vm.text(value)?.into_owned())?,
        "symbol" => Value::Symbol(value.name()?),
        "length" => vm.text(value)?.chars().count().into(),
        "chars" => {
            let text = vm.text(value)?;
            let span =
                Cutter::new(ChunkKind::Char, ',').find(&text, args.int(1)?.max(1), args.int(2)?);
            span.map_or("", |span| &text[span]).into()
        }
        "offset" => {
            let (needle, text) = (vm.folded(value)?, vm.folded(args.get(1))?);
            text.find(&needle)
                .map_or(0, |start| text[..start].chars().count() + 1)
                .into()
        }
        "chartonum" => {
            let first: String = vm.text(value)?.chars().take(1).collect();
            match vm.platform.encoding().encode(&first) {
                (_, _, true) => b'?',
                (bytes, ..) => bytes.first().copied().unwrap_or(0),
            }
            .into()
        }
        "numtochar" => vm.platform.decode(&[value.int()? as u8]).into(),
        _ => return Ok(None),
    }))
}
