//! Lists, property lists, points and rectangles. All are shared, not copied, on assignment.

use std::cell::{Ref, RefCell, RefMut};
use std::rc::Rc;

use super::{Charge, Flow, Value, fail};
use crate::limits;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Linear,
    Properties,
    Point,
    Rect,
}

#[derive(Debug, Clone)]
pub struct List(Rc<RefCell<Contents>>);

#[derive(Debug)]
pub struct Contents {
    pub kind: Kind,
    /// Whether `add` and `addProp` keep the order.
    pub sorted: bool,
    /// Empty but for a property list.
    keys: Vec<Value>,
    items: Vec<Value>,
    charge: Charge,
}

impl List {
    pub fn new(kind: Kind, keys: Vec<Value>, items: Vec<Value>) -> Self {
        let mut contents = Contents {
            kind,
            sorted: false,
            keys,
            items,
            charge: Charge::new(0),
        };
        contents.recharge();
        Self(Rc::new(RefCell::new(contents)))
    }

    pub fn linear(items: Vec<Value>) -> Self {
        Self::new(Kind::Linear, Vec::new(), items)
    }

    /// A point of two items, or a rectangle of four.
    pub fn geometric(items: Vec<Value>) -> Self {
        Self::new(
            if items.len() == 2 {
                Kind::Point
            } else {
                Kind::Rect
            },
            Vec::new(),
            items,
        )
    }

    pub fn borrow(&self) -> Ref<'_, Contents> {
        self.0.borrow()
    }

    /// Nothing that may look into a value can run while this is held: the list may hold itself.
    pub fn borrow_mut(&self) -> RefMut<'_, Contents> {
        self.0.borrow_mut()
    }

    pub fn is(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }

    pub fn len(&self) -> usize {
        self.borrow().items.len()
    }

    pub fn item(&self, index: usize) -> Option<Value> {
        self.borrow().items.get(index).cloned()
    }

    pub fn to_vec(&self) -> Vec<Value> {
        self.borrow().items.clone()
    }
}

impl Contents {
    pub fn keys(&self) -> &[Value] {
        &self.keys
    }

    pub fn items(&self) -> &[Value] {
        &self.items
    }

    pub fn set(&mut self, index: usize, item: Value) {
        self.items[index] = item;
    }

    /// A property list takes a key, and no other kind does.
    pub fn insert(&mut self, index: usize, key: Option<Value>, item: Value) -> Flow<()> {
        match (self.kind, &key) {
            (Kind::Linear, None) | (Kind::Properties, Some(_)) => {
                self.check_room(self.items.len() + 1)?
            }
            (_, None) => return fail("only a linear list takes an item without a property"),
            (_, Some(_)) => return fail("only a property list takes a property"),
        }
        if let Some(key) = key {
            self.keys.insert(index, key);
        }
        self.items.insert(index, item);
        self.recharge();
        Ok(())
    }

    /// Fills a linear list up to `length` with zeros, as Director does when an item is set past the end.
    pub fn pad(&mut self, length: usize) -> Flow<()> {
        if length > self.items.len() {
            if self.kind != Kind::Linear {
                return fail(format!(
                    "index {length} is out of range for {} items",
                    self.items.len()
                ));
            }
            self.check_room(length)?;
            self.items.resize(length, Value::Int(0));
            self.recharge();
        }
        Ok(())
    }

    pub fn remove(&mut self, index: usize) -> Flow<()> {
        match self.kind {
            Kind::Point | Kind::Rect => {
                return fail("nothing can be deleted from a point or a rect");
            }
            Kind::Properties => drop(self.keys.remove(index)),
            Kind::Linear => {}
        }
        self.items.remove(index);
        Ok(())
    }

    /// Keeps the entries at these positions, in this order.
    pub fn arrange(&mut self, order: &[usize]) {
        let pick = |values: &[Value]| {
            order
                .iter()
                .filter_map(|&index| values.get(index).cloned())
                .collect()
        };
        (self.keys, self.items) = (pick(&self.keys), pick(&self.items));
        self.recharge();
    }

    fn check_room(&self, length: usize) -> Flow<()> {
        if length > limits::LIST_ITEMS {
            return fail(format!("a list has more than {} items", limits::LIST_ITEMS));
        }
        Ok(())
    }

    fn recharge(&mut self) {
        self.charge.set(
            size_of::<Self>() + (self.keys.capacity() + self.items.capacity()) * size_of::<Value>(),
        );
    }
}

/// A script can nest lists and objects a million deep, so they are freed in a loop, not by recursion.
impl Drop for Contents {
    fn drop(&mut self) {
        let mut doomed = std::mem::take(&mut self.items);
        doomed.append(&mut self.keys);
        while let Some(value) = doomed.pop() {
            match value {
                Value::List(List(shared)) => {
                    if let Some(mut inner) = Rc::into_inner(shared).map(RefCell::into_inner) {
                        doomed.append(&mut inner.items);
                        doomed.append(&mut inner.keys);
                    }
                }
                Value::Object(shared) => {
                    doomed.extend(
                        Rc::into_inner(shared).map(|object| Value::List(object.properties)),
                    );
                }
                _ => {}
            }
        }
    }
}
