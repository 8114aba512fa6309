//! The functions of lists, points and rectangles. Lingo counts from 1.

use std::cmp::Ordering;

use crate::geometry::Rect;
use crate::lingo::list::{Contents, Kind};
use crate::lingo::{Args, Flow, List, Name, Value, Vm, fail};

pub fn call(vm: &mut Vm, key: &str, args: Args) -> Flow<Option<Value>> {
    match query(vm, key, args)? {
        None if change(vm, key, args)? => Ok(Some(Value::Void)),
        None => geometry(key, args),
        found => Ok(found),
    }
}

/// The list that is the first argument. An object stands for the list of its properties.
fn subject(args: Args) -> Flow<List> {
    match args.get(0) {
        Value::Object(object) => Ok(object.properties.clone()),
        other => other.list().cloned(),
    }
}

fn query(vm: &mut Vm, key: &str, args: Args) -> Flow<Option<Value>> {
    let second = args.get(1);
    let counted = |position: Option<usize>| position.map(|index| Value::from(index + 1));
    Ok(Some(match key {
        "list" => args.0.to_vec().into(),
        "count" => subject(args)?.len().into(),
        "getat" => {
            let list = subject(args)?;
            list.item(existing(&list, second)?).unwrap_or_default()
        }
        "getlast" => subject(args)?
            .borrow()
            .items()
            .last()
            .cloned()
            .unwrap_or_default(),
        "getpropat" => {
            let list = subject(args)?;
            let key = list.borrow().keys().get(existing(&list, second)?).cloned();
            return key.map_or_else(
                || args.get(0).mismatch("a property list"),
                |key| Ok(Some(key)),
            );
        }
        "getaprop" => lookup(vm, &subject(args)?, second)?.unwrap_or_default(),
        "getprop" => match lookup(vm, &subject(args)?, second)? {
            Some(value) => value,
            None => return missing(second),
        },
        "getpos" => {
            counted(position(vm, subject(args)?.borrow().items(), second)?).unwrap_or(Value::Int(0))
        }
        "getone" => {
            let list = subject(args)?;
            let list = list.borrow();
            let found = position(vm, list.items(), second)?;
            found
                .and_then(|index| list.keys().get(index).cloned())
                .or(counted(found))
                .unwrap_or(Value::Int(0))
        }
        "findpos" => {
            counted(position(vm, sort_keys(&subject(args)?.borrow()), second)?).unwrap_or_default()
        }
        "findposnear" => (boundary(vm, &subject(args)?, second, Ordering::is_lt)? + 1).into(),
        "duplicate" if matches!(args.get(0), Value::List(_)) => duplicate(vm, args.get(0), 0)?,
        "max" | "min" => {
            let values = if let [Value::List(list)] = args.0 {
                list.to_vec()
            } else {
                args.0.to_vec()
            };
            let wanted = if key == "max" {
                Ordering::Greater
            } else {
                Ordering::Less
            };
            let mut best = values.first().cloned().unwrap_or_default();
            for value in values {
                if vm.compare(&value, &best)? == wanted {
                    best = value;
                }
            }
            best
        }
        _ => return Ok(None),
    }))
}

/// Says whether `key` names a command that changes a list.
fn change(vm: &mut Vm, key: &str, args: Args) -> Flow<bool> {
    let (second, third) = (args.get(1), args.get(2));
    match key {
        "add" => add(vm, &subject(args)?, None, second)?,
        "addprop" => add(vm, &subject(args)?, Some(second), third)?,
        "append" | "addat" => {
            let list = subject(args)?;
            let (index, item) = if key == "append" {
                (list.len(), second)
            } else {
                (from_one(second)?, third)
            };
            vm.spend(list.len().saturating_sub(index) / 64)?;
            let mut list = list.borrow_mut();
            list.pad(index)?;
            list.insert(index, None, item.clone())?;
            list.sorted = false;
        }
        "setat" => set_at(&subject(args)?, second, third)?,
        "setaprop" => put(vm, &subject(args)?, second, third)?,
        "setprop" if lookup(vm, &subject(args)?, second)?.is_none() => return missing(second),
        "setprop" => put(vm, &subject(args)?, second, third)?,
        "deleteat" | "deleteone" | "deleteprop" => {
            let list = subject(args)?;
            let found = match key {
                "deleteone" => position(vm, list.borrow().items(), second)?,
                "deleteprop" if list.borrow().kind == Kind::Properties => {
                    position(vm, list.borrow().keys(), second)?
                }
                _ => Some(existing(&list, second)?),
            };
            if let Some(index) = found {
                vm.spend((list.len() - index) / 64)?;
                list.borrow_mut().remove(index)?;
            }
        }
        "deleteall" => subject(args)?.borrow_mut().arrange(&[]),
        "sort" => {
            let list = subject(args)?;
            let positions: Vec<_> = (0..list.len()).collect();
            let order = merge_sort(vm, sort_keys(&list.borrow()), &positions)?;
            let mut list = list.borrow_mut();
            list.arrange(&order);
            list.sorted = true;
        }
        _ => return Ok(false),
    }
    Ok(true)
}

fn geometry(key: &str, args: Args) -> Flow<Option<Value>> {
    let (first, second) = (args.get(0), args.get(1));
    let numbers = |count: usize| {
        let items = (0..count).map(|index| {
            args.get(index)
                .as_number()
                .map_or_else(|| args.get(index).mismatch("a number"), Ok)
        });
        items
            .collect::<Flow<_>>()
            .map(|items| Value::List(List::geometric(items)))
    };
    Ok(Some(match key {
        "point" => numbers(2)?,
        "rect" if args.0.len() == 2 => {
            let (start, end) = (first.point()?, second.point()?);
            Rect {
                left: start.x,
                top: start.y,
                right: end.x,
                bottom: end.y,
            }
            .into()
        }
        "rect" => numbers(4)?,
        "inside" => second.rect()?.contains(first.point()?).into(),
        "union" => first.rect()?.union(second.rect()?).into(),
        "intersect" => Some(first.rect()?.intersection(second.rect()?))
            .filter(|shared| !shared.is_empty())
            .unwrap_or_default()
            .into(),
        _ => return Ok(None),
    }))
}

/// `list[which]`
pub fn index(vm: &mut Vm, args: Args) -> Flow<Value> {
    let key = if matches!(args.get(1), Value::Int(_)) {
        "getat"
    } else {
        "getaprop"
    };
    query(vm, key, args).map(Option::unwrap_or_default)
}

/// `list[which] = value`
pub fn set_index(vm: &mut Vm, args: Args) -> Flow<()> {
    change(
        vm,
        if matches!(args.get(1), Value::Int(_)) {
            "setat"
        } else {
            "setaprop"
        },
        args,
    )
    .map(drop)
}

/// `the NAME of list`
pub fn property(vm: &mut Vm, list: &List, name: &Name) -> Flow<Option<Value>> {
    let kind = list.borrow().kind;
    let rect = || Value::List(list.clone()).rect();
    Ok(match (kind, name.key()) {
        (Kind::Rect, "width") => Some(rect()?.width().into()),
        (Kind::Rect, "height") => Some(rect()?.height().into()),
        (Kind::Properties, _)
            if let Some(value) = lookup(vm, list, &Value::Symbol(name.clone()))? =>
        {
            Some(value)
        }
        (_, "count") => Some(list.len().into()),
        _ => side(kind, name).and_then(|index| list.item(index)),
    })
}

/// Says whether the list has the property.
pub fn set_property(vm: &mut Vm, list: &List, name: &Name, value: &Value) -> Flow<bool> {
    let own = side(list.borrow().kind, name).filter(|&index| index < list.len());
    let found = own.or(position(
        vm,
        list.borrow().keys(),
        &Value::Symbol(name.clone()),
    )?);
    Ok(found
        .map(|index| list.borrow_mut().set(index, value.clone()))
        .is_some())
}

fn side(kind: Kind, name: &Name) -> Option<usize> {
    let names: &[&str] = match kind {
        Kind::Point => &["loch", "locv"],
        Kind::Rect => &["left", "top", "right", "bottom"],
        Kind::Linear | Kind::Properties => &[],
    };
    names.iter().position(|side| *side == name.key())
}

/// The value of the first entry with this key. In a linear list the key is a position.
pub fn lookup(vm: &mut Vm, list: &List, key: &Value) -> Flow<Option<Value>> {
    let found = match list.borrow().kind {
        Kind::Properties => position(vm, list.borrow().keys(), key)?,
        _ => from_one(key).ok(),
    };
    Ok(found.and_then(|index| list.item(index)))
}

/// Sets the first entry with this key, or adds one.
pub fn put(vm: &mut Vm, list: &List, key: &Value, value: &Value) -> Flow<()> {
    if list.borrow().kind != Kind::Properties {
        return set_at(list, key, value);
    }
    let found = position(vm, list.borrow().keys(), key)?;
    match found {
        Some(index) => list.borrow_mut().set(index, value.clone()),
        None => add(vm, list, Some(key), value)?,
    }
    Ok(())
}

fn set_at(list: &List, number: &Value, value: &Value) -> Flow<()> {
    let index = from_one(number)?;
    let mut list = list.borrow_mut();
    list.pad(index + 1)?;
    list.set(index, value.clone());
    Ok(())
}

/// At the end, or in its place if the list has been sorted.
fn add(vm: &mut Vm, list: &List, key: Option<&Value>, item: &Value) -> Flow<()> {
    let sorted = list.borrow().sorted;
    let index = if sorted {
        boundary(vm, list, key.unwrap_or(item), Ordering::is_le)?
    } else {
        list.len()
    };
    vm.spend((list.len() - index) / 64)?;
    list.borrow_mut().insert(index, key.cloned(), item.clone())
}

/// The first position in a sorted list whose entry is not `before` the value.
fn boundary(vm: &mut Vm, list: &List, value: &Value, before: fn(Ordering) -> bool) -> Flow<usize> {
    let list = list.borrow();
    let (keys, mut low, mut high) = (sort_keys(&list), 0, list.items().len());
    while low < high {
        let middle = low.midpoint(high);
        if before(vm.compare(&keys[middle], value)?) {
            low = middle + 1
        } else {
            high = middle
        }
    }
    Ok(low)
}

fn sort_keys(list: &Contents) -> &[Value] {
    if list.kind == Kind::Properties {
        list.keys()
    } else {
        list.items()
    }
}

/// The library's sorts cannot stop for an error, and may panic on an order like Lingo's, which is not total.
fn merge_sort(vm: &mut Vm, keys: &[Value], positions: &[usize]) -> Flow<Vec<usize>> {
    if positions.len() < 2 {
        return Ok(positions.to_vec());
    }
    let (left, right) = positions.split_at(positions.len() / 2);
    let (left, right) = (merge_sort(vm, keys, left)?, merge_sort(vm, keys, right)?);
    let (mut left, mut right, mut merged) = (left.as_slice(), right.as_slice(), Vec::new());
    while let (Some(&first), Some(&second)) = (left.first(), right.first()) {
        let side = if vm.compare(&keys[first], &keys[second])?.is_le() {
            &mut left
        } else {
            &mut right
        };
        merged.extend(side.split_off_first());
    }
    Ok([&merged, left, right].concat())
}

fn duplicate(vm: &mut Vm, value: &Value, depth: usize) -> Flow<Value> {
    vm.visit(depth)?;
    let Value::List(list) = value else {
        return Ok(value.clone());
    };
    let list = list.borrow();
    let items = list
        .items()
        .iter()
        .map(|item| duplicate(vm, item, depth + 1))
        .collect::<Flow<_>>()?;
    let copy = List::new(list.kind, list.keys().to_vec(), items);
    copy.borrow_mut().sorted = list.sorted;
    Ok(Value::List(copy))
}

fn position(vm: &mut Vm, values: &[Value], wanted: &Value) -> Flow<Option<usize>> {
    for (index, value) in values.iter().enumerate() {
        if vm.equal(value, wanted)? {
            return Ok(Some(index));
        }
    }
    Ok(None)
}

fn from_one(number: &Value) -> Flow<usize> {
    match number.int()? {
        number @ 1.. => Ok(number as usize - 1),
        number => fail(format!(
            "index {number} is out of range: lists count from 1"
        )),
    }
}

fn existing(list: &List, number: &Value) -> Flow<usize> {
    match from_one(number)? {
        index if index < list.len() => Ok(index),
        index => fail(format!(
            "index {} is out of range for {} items",
            index + 1,
            list.len()
        )),
    }
}

fn missing<T>(key: &Value) -> Flow<T> {
    fail(format!("property {} is not in the list", key.brief()))
}
