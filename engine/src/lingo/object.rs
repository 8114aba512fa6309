//! Scripts at run time, and the objects that are born of them.

use std::rc::Rc;

use super::ast::{Handler, Script};
use super::list::Kind;
use super::{Flow, List, Name, Value};
use crate::limits;

/// A script with values for its properties: the script itself, a child, a behaviour or a factory's object.
#[derive(Debug)]
pub struct Object {
    pub script: Rc<Script>,
    /// Counted from 1 in the order of birth; 0 for the script itself.
    pub serial: u64,
    /// A property list whose keys are symbols. A factory's object also keeps `mPut`'s items here, by number.
    pub(super) properties: List,
}

impl Object {
    pub fn new(script: Rc<Script>, serial: u64) -> Rc<Self> {
        let keys: Vec<_> = script
            .properties
            .iter()
            .cloned()
            .map(Value::Symbol)
            .collect();
        let items = vec![Value::Void; keys.len()];
        Rc::new(Self {
            script,
            serial,
            properties: List::new(Kind::Properties, keys, items),
        })
    }

    /// The object in its line of ancestors that has a handler, and that handler.
    pub fn handler(self: &Rc<Self>, name: &Name) -> Option<(Rc<Self>, Rc<Handler>)> {
        self.lineage()
            .find_map(|owner| Some((owner.clone(), owner.script.handler(name)?.clone())))
    }

    pub fn get(self: &Rc<Self>, name: &Name) -> Option<Value> {
        self.lineage()
            .find_map(|owner| owner.properties.item(owner.position(name.key())?))
    }

    /// Says whether it or an ancestor has the property.
    pub fn set(self: &Rc<Self>, name: &Name, value: &Value) -> bool {
        let found = self
            .lineage()
            .find_map(|owner| Some((owner.position(name.key())?, owner)));
        found
            .map(|(index, owner)| owner.properties.borrow_mut().set(index, value.clone()))
            .is_some()
    }

    /// Sets a property, which it gains if it has none of that name.
    pub fn define(self: &Rc<Self>, name: Name, value: Value) -> Flow<()> {
        if self.set(&name, &value) {
            return Ok(());
        }
        let end = self.properties.len();
        self.properties
            .borrow_mut()
            .insert(end, Some(Value::Symbol(name)), value)
    }

    fn position(&self, key: &str) -> Option<usize> {
        let properties = self.properties.borrow();
        properties
            .keys()
            .iter()
            .position(|own| matches!(own, Value::Symbol(name) if name.key() == key))
    }

    /// Itself, then its ancestors. The limit also ends a line that runs in a circle.
    fn lineage(self: &Rc<Self>) -> impl Iterator<Item = Rc<Self>> {
        let ancestor =
            |object: &Rc<Self>| match object.properties.item(object.position("ancestor")?)? {
                Value::Object(ancestor) => Some(ancestor),
                _ => None,
            };
        std::iter::successors(Some(self.clone()), ancestor).take(limits::NESTING)
    }
}
