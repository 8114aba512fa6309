//! Values as text: for the log, for `string()`, for errors and for snapshots.

use std::borrow::Cow;

use serde_json::{Value as Json, json};

use super::list::Kind;
use super::{Flow, Handle, Value, Vm, fail};
use crate::limits;

/// Ran into the limit on length or nesting.
struct TooMuch;

struct Printer {
    out: String,
    digits: usize,
    room: usize,
}

impl Printer {
    fn value(&mut self, value: &Value, depth: usize) -> Result<(), TooMuch> {
        let text = match value {
            Value::Void => "<Void>".into(),
            Value::Int(number) => number.to_string(),
            Value::Float(number) => format!("{number:.*}", self.digits),
            Value::Text(text) => format!("\"{}\"", &text[..text.floor_char_boundary(self.room)]),
            Value::Symbol(name) => format!("#{name}"),
            Value::Object(object) if object.serial == 0 => {
                format!("(script \"{}\")", object.script.name)
            }
            Value::Object(object) => {
                format!("<offspring \"{}\" {}>", object.script.name, object.serial)
            }
            Value::Handle(Handle::Sprite(channel)) => format!("(sprite {channel})"),
            Value::Handle(Handle::Member(id)) => {
                format!("(member {} of castLib {})", id.number, id.library)
            }
            Value::Handle(Handle::Stage) => "(the stage)".into(),
            Value::Handle(Handle::Window(name)) => format!("(window \"{name}\")"),
            Value::Handle(Handle::XObject(name)) => format!("<Object:#{name}>"),
            Value::Handle(Handle::File(number)) => format!("<Object:#FileIO {number}>"),
            Value::Handle(Handle::Sound(channel)) => format!("(sound {channel})"),
            Value::Handle(Handle::Library(number)) => format!("(castLib {number})"),
            Value::List(_) if depth == limits::NESTING => return Err(TooMuch),
            Value::List(list) => {
                let list = list.borrow();
                let (open, close) = match list.kind {
                    Kind::Properties if list.items().is_empty() => ("[:", "]"),
                    Kind::Linear | Kind::Properties => ("[", "]"),
                    Kind::Point => ("point(", ")"),
                    Kind::Rect => ("rect(", ")"),
                };
                self.out += open;
                for (index, item) in list.items().iter().enumerate() {
                    self.out += if index > 0 { ", " } else { "" };
                    if let Some(key) = list.keys().get(index) {
                        self.value(key, depth + 1)?;
                        self.out += ": ";
                    }
                    self.value(item, depth + 1)?;
                }
                close.into()
            }
        };
        self.out += &text;
        if self.out.len() > self.room {
            Err(TooMuch)
        } else {
            Ok(())
        }
    }
}

impl Value {
    /// Short enough for an error message.
    pub fn brief(&self) -> String {
        let mut printer = Printer {
            out: String::new(),
            digits: 4,
            room: 60,
        };
        match printer.value(self, 0) {
            Ok(()) => printer.out,
            Err(TooMuch) => printer
                .out
                .chars()
                .take(printer.room)
                .chain(['…'])
                .collect(),
        }
    }

    /// Numbers, strings and VOID are JSON's own, and lists are arrays. A property list is
    /// `{"properties": [[key, value], …]}`, since keys may repeat. The rest is `{"lingo": "#as printed"}`.
    /// `room` is the number of bytes, roughly, that may still be written.
    pub fn to_json(&self, depth: usize, room: &mut usize) -> Json {
        let size = 1 + self.as_str().map_or(0, str::len);
        if size > *room || depth == limits::NESTING {
            return json!({ "truncated": true });
        }
        *room -= size;
        match self {
            Self::Void => Json::Null,
            Self::Int(number) => json!(number),
            Self::Float(number) if number.is_finite() => json!(number),
            Self::Text(text) => json!(text[..]),
            Self::List(list) if matches!(list.borrow().kind, Kind::Linear | Kind::Properties) => {
                let (list, mut items) = (list.borrow(), Vec::new());
                for (index, item) in list.items().iter().enumerate() {
                    let last = *room == 0;
                    let item = item.to_json(depth + 1, room);
                    let key = list
                        .keys()
                        .get(index)
                        .map(|key| key.to_json(depth + 1, room));
                    items.push(match key {
                        Some(key) => Json::Array(vec![key, item]),
                        None => item,
                    });
                    if last {
                        break;
                    }
                }
                let items = Json::Array(items);
                if list.kind == Kind::Linear {
                    items
                } else {
                    Json::from_iter([("properties", items)])
                }
            }
            _ => json!({ "lingo": self.brief() }),
        }
    }
}

impl Vm {
    /// As `put` shows it, with quotes around a string.
    pub fn show(&mut self, value: &Value) -> Flow<String> {
        let mut printer = Printer {
            out: String::new(),
            digits: self.float_digits,
            room: limits::STRING_BYTES + 2,
        };
        if printer.value(value, 0).is_err() {
            return fail(format!(
                "a list holds itself, is nested over {} deep or makes over {} MB of text",
                limits::NESTING,
                limits::STRING_BYTES >> 20
            ));
        }
        self.spend(printer.out.len() / 4)?;
        Ok(printer.out)
    }

    /// As `string()` and `&` take it.
    pub fn text<'a>(&mut self, value: &'a Value) -> Flow<Cow<'a, str>> {
        Ok(match value {
            Value::Void => "".into(),
            Value::Text(text) => {
                // Whoever asks will go through it.
                self.spend(text.len() / 32)?;
                Cow::Borrowed(text)
            }
            Value::Symbol(name) => name.written().into(),
            _ => self.show(value)?.into(),
        })
    }
}
