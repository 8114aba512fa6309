//! Lingo's values, and how one kind is taken for another.

use std::borrow::Cow;
use std::rc::Rc;

use super::{Charge, Flow, List, Name, Object, fail};
use crate::geometry::{Point, Rect, coordinate};
use crate::limits;
use crate::movie::MemberId;

#[derive(Debug, Clone, Default)]
pub enum Value {
    #[default]
    Void,
    Int(i32),
    Float(f64),
    Text(Rc<Text>),
    Symbol(Name),
    /// Also a property list, a point or a rectangle.
    List(List),
    Object(Rc<Object>),
    Handle(Handle),
}

/// A string, with its share of the memory limit.
#[derive(Debug)]
pub struct Text(
    String,
    #[expect(dead_code, reason = "it acts when dropped")] Charge,
);

impl std::ops::Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

/// Something of Director's, which only the [`World`](super::World) can look into.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Handle {
    Sprite(i32),
    Member(MemberId),
    Stage,
    Window(Name),
    XObject(Name),
    /// An instance of FileIO.
    File(usize),
    Sound(i32),
    Library(u16),
}

impl Value {
    /// A string that a script has made, and that may be too long.
    pub fn checked_text(text: String) -> Flow<Self> {
        if text.len() > limits::STRING_BYTES {
            return fail(format!(
                "a string is longer than {} MB",
                limits::STRING_BYTES >> 20
            ));
        }
        Ok(text.into())
    }

    pub fn symbol(name: &str) -> Self {
        Self::Symbol(Name::new(name))
    }

    pub fn is_void(&self) -> bool {
        matches!(self, Self::Void)
    }

    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    /// An integer or a float, for a value that arithmetic accepts. VOID is 0.
    pub fn as_number(&self) -> Option<Self> {
        match self {
            Self::Void => Some(Self::Int(0)),
            Self::Int(_) | Self::Float(_) => Some(self.clone()),
            Self::Text(text) => parse_number(text),
            Self::Handle(Handle::Sprite(channel)) => Some(Self::Int(*channel)),
            Self::Handle(Handle::Library(number)) => Some(Self::Int((*number).into())),
            Self::Handle(Handle::Member(member)) => Some(Self::Int(member.to_number())),
            _ => None,
        }
    }

    pub fn float(&self) -> Flow<f64> {
        match self.as_number() {
            Some(Self::Int(number)) => Ok(number.into()),
            Some(Self::Float(number)) => Ok(number),
            _ => self.mismatch("a number"),
        }
    }

    /// A float is rounded.
    pub fn int(&self) -> Flow<i32> {
        match self {
            Self::Int(number) => Ok(*number),
            _ => self.float().map(|number| number.round() as i32),
        }
    }

    pub fn coordinate(&self) -> Flow<i32> {
        self.int().map(coordinate)
    }

    pub fn truth(&self) -> Flow<bool> {
        match self {
            Self::Int(number) => Ok(*number != 0),
            Self::Symbol(_) | Self::List(_) | Self::Object(_) | Self::Handle(_) => Ok(true),
            _ => self.float().map(|number| number != 0.0),
        }
    }

    /// A string, or the name of a symbol.
    pub fn words(&self) -> Flow<Cow<'_, str>> {
        match self {
            Self::Text(text) => Ok(Cow::Borrowed(text)),
            Self::Symbol(name) => Ok(Cow::Borrowed(name.written())),
            Self::Int(number) => Ok(Cow::Owned(number.to_string())),
            _ => self.mismatch("a string"),
        }
    }

    pub fn name(&self) -> Flow<Name> {
        match self {
            Self::Symbol(name) => Ok(name.clone()),
            Self::Text(text) => Ok(Name::new(text)),
            _ => self.mismatch("a symbol"),
        }
    }

    pub fn list(&self) -> Flow<&List> {
        match self {
            Self::List(list) => Ok(list),
            _ => self.mismatch("a list"),
        }
    }

    pub fn point(&self) -> Flow<Point> {
        match self.list()?.borrow().items() {
            [x, y] => Ok(Point::new(x.coordinate()?, y.coordinate()?)),
            _ => self.mismatch("a point"),
        }
    }

    pub fn rect(&self) -> Flow<Rect> {
        match self.list()?.borrow().items() {
            [left, top, right, bottom] => Ok(Rect {
                left: left.coordinate()?,
                top: top.coordinate()?,
                right: right.coordinate()?,
                bottom: bottom.coordinate()?,
            }),
            _ => self.mismatch("a rect"),
        }
    }

    pub fn mismatch<T>(&self, wanted: &str) -> Flow<T> {
        fail(format!("expected {wanted}, but got {}", self.brief()))
    }
}

/// Blanks and control characters around the digits are ignored.
fn parse_number(text: &str) -> Option<Value> {
    let digits = text.trim_matches(|character| character <= ' ');
    // Rust would also read words such as "inf".
    if !digits.ends_with(|last: char| last.is_ascii_digit() || last == '.') {
        return None;
    }
    digits
        .parse()
        .map(Value::Int)
        .or_else(|_| digits.parse().map(Value::Float))
        .ok()
}

impl From<i32> for Value {
    fn from(number: i32) -> Self {
        Self::Int(number)
    }
}

impl From<u8> for Value {
    fn from(number: u8) -> Self {
        Self::Int(number.into())
    }
}

impl From<usize> for Value {
    fn from(number: usize) -> Self {
        Self::Int(number.try_into().unwrap_or(i32::MAX))
    }
}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        Self::Int(truth.into())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        let charge = Charge::new(size_of::<Text>() + text.len());
        Self::Text(Rc::new(Text(text, charge)))
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<Handle> for Value {
    fn from(handle: Handle) -> Self {
        Self::Handle(handle)
    }
}

impl From<Vec<Value>> for Value {
    fn from(items: Vec<Value>) -> Self {
        Self::List(List::linear(items))
    }
}

impl From<Point> for Value {
    fn from(point: Point) -> Self {
        Self::List(List::geometric(vec![point.x.into(), point.y.into()]))
    }
}

impl From<Rect> for Value {
    fn from(rect: Rect) -> Self {
        Self::List(List::geometric(
            [rect.left, rect.top, rect.right, rect.bottom]
                .map(Self::Int)
                .into(),
        ))
    }
}
