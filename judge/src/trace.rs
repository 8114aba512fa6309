//! State traces: JSON or JSON Lines, compared record by record and key by key.

use std::collections::{BTreeMap, BTreeSet};

use framelab_model::{TraceChange, TraceRules};
use serde_json::Value;

/// At most this many keys of one trace are reported.
const MAX_CHANGES: usize = 50;
/// Flattening repeats each key's path, so a small file could otherwise grow without bound.
const MAX_BYTES: usize = 64 << 20;

/// One record, flattened: `globals.inventory.0` and its value.
type Record = BTreeMap<String, Value>;

/// A file that is no trace.
#[derive(Debug, thiserror::Error)]
pub enum TraceError {
    #[error("not JSON or JSON Lines: {0}")]
    Syntax(#[from] serde_json::Error),
    #[error("larger than {} MiB once its keys are written out", MAX_BYTES >> 20)]
    TooLarge,
}

/// Writes a trace in its stored form: a line per record, keys flattened and sorted, masked keys
/// left out. A file that is one array has a record per element.
pub fn normalise(bytes: &[u8], rules: &TraceRules) -> Result<String, TraceError> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let mut values: Vec<Value> = serde_json::Deserializer::from_slice(bytes)
        .into_iter()
        .collect::<Result<_, _>>()?;
    if let [Value::Array(records)] = values.as_mut_slice() {
        values = std::mem::take(records);
    }
    let mut flattener = Flattener {
        masks: &rules.masks,
        record: Record::new(),
        bytes: 0,
    };
    let mut text = String::new();
    for value in values {
        flattener.add(String::new(), value)?;
        text += &serde_json::to_string(&std::mem::take(&mut flattener.record))?;
        text.push('\n');
    }
    Ok(text)
}

struct Flattener<'a> {
    masks: &'a [String],
    record: Record,
    bytes: usize,
}

impl Flattener<'_> {
    fn add(&mut self, key: String, value: Value) -> Result<(), TraceError> {
        self.bytes += key.len() + 4;
        if self.bytes > MAX_BYTES {
            return Err(TraceError::TooLarge);
        }
        if self.masks.iter().any(|mask| is_masked(mask, &key)) {
            return Ok(());
        }
        let below = |part: &str| {
            // Escaped, so that {"a.b": 1} and {"a": {"b": 2}} cannot overwrite each other.
            let part = match part {
                "" => r"\0".to_owned(),
                _ => part.replace('\\', r"\\").replace('.', r"\."),
            };
            if key.is_empty() {
                part
            } else {
                format!("{key}.{part}")
            }
        };
        match value {
            Value::Object(fields) if !fields.is_empty() => fields
                .into_iter()
                .try_for_each(|(name, value)| self.add(below(&name), value)),
            Value::Array(items) if !items.is_empty() => {
                let mut items = items.into_iter().enumerate();
                items.try_for_each(|(index, value)| self.add(below(&index.to_string()), value))
            }
            leaf => {
                self.record.insert(key, leaf);
                Ok(())
            }
        }
    }
}

/// A mask names the last parts of a key, and `*` stands for any one part.
fn is_masked(mask: &str, key: &str) -> bool {
    let mut parts = key.rsplit('.');
    !key.is_empty()
        && mask.rsplit('.').all(|wanted| {
            parts
                .next()
                .is_some_and(|part| wanted == "*" || wanted == part)
        })
}

/// For each key, the first record in which two stored traces differ. Unless both are whole,
/// only the records that both have are compared.
pub fn compare(
    name: &str,
    old: &str,
    new: &str,
    rules: &TraceRules,
    both_whole: bool,
) -> Vec<TraceChange> {
    let mut changes = Vec::new();
    let mut reported = BTreeSet::new();
    let (mut old_lines, mut new_lines) = (old.lines(), new.lines());
    for position in 1_u64.. {
        let (old_line, new_line) = (old_lines.next(), new_lines.next());
        if old_line.is_some() && old_line == new_line {
            continue;
        }
        let (old, new) = (old_line.map(parse), new_line.map(parse));
        let own_frame = new
            .iter()
            .chain(&old)
            .find_map(|record| record.get("frame"));
        let change = |key: &str, old: Option<String>, new: Option<String>| TraceChange {
            trace: name.to_owned(),
            frame: match own_frame {
                Some(Value::String(text)) => crate::log::clip(text),
                Some(value) => crate::log::clip(&value.to_string()),
                None => position.to_string(),
            },
            key: crate::log::clip(key),
            old: old.as_deref().map(crate::log::clip),
            new: new.as_deref().map(crate::log::clip),
        };
        let (Some(old), Some(new)) = (&old, &new) else {
            if both_whole && old_line != new_line {
                changes.push(change(
                    "",
                    old_line.map(String::from),
                    new_line.map(String::from),
                ));
            }
            break;
        };
        for key in old.keys().chain(new.keys()) {
            let (was, is) = (old.get(key), new.get(key));
            if !agree(was, is, rules.tolerance) && reported.insert(key.clone()) {
                changes.push(change(
                    key,
                    was.map(Value::to_string),
                    is.map(Value::to_string),
                ));
                if changes.len() == MAX_CHANGES {
                    return changes;
                }
            }
        }
    }
    changes
}

/// A line that is not in the stored form is compared as a whole.
fn parse(line: &str) -> Record {
    serde_json::from_str(line).unwrap_or_else(|_| Record::from([(String::new(), line.into())]))
}

fn agree(old: Option<&Value>, new: Option<&Value>, tolerance: f64) -> bool {
    let (Some(Value::Number(old)), Some(Value::Number(new))) = (old, new) else {
        return old == new;
    };
    // Whole numbers are subtracted as such: as floats, two 64-bit hashes could look equal.
    let distance = match (old.as_i128(), new.as_i128()) {
        (Some(old), Some(new)) => Some(old.abs_diff(new) as f64),
        _ => old
            .as_f64()
            .zip(new.as_f64())
            .map(|(old, new)| (old - new).abs()),
    };
    distance.is_some_and(|distance| distance <= tolerance)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn changes(old: &str, new: &str, rules: &TraceRules, whole: bool) -> Vec<String> {
        let stored = |text: &str| normalise(text.as_bytes(), rules).unwrap();
        let shown = |value: Option<String>| value.unwrap_or("none".into());
        compare("state", &stored(old), &stored(new), rules, whole)
            .into_iter()
            .map(|change| {
                format!(
                    "{} {}: {} -> {}",
                    change.frame,
                    change.key,
                    shown(change.old),
                    shown(change.new)
                )
            })
            .collect()
    }

    #[test]
    fn a_changed_key_is_named_once_with_its_first_frame() {
        let old = "{\"frame\":7,\"g\":{\"score\":1}}\n{\"frame\":8,\"g\":{\"score\":2}}\n{\"frame\":9,\"g\":{\"score\":3}}";
        let new = old
            .replace(":2}", ":5}")
            .replace(":3}", ":6,\"lives\":[1]}");
        assert_eq!(
            changes(old, &new, &TraceRules::default(), true),
            ["8 g.score: 2 -> 5", "9 g.lives.0: none -> 1"]
        );
    }

    #[test]
    fn layout_and_key_order_do_not_matter() {
        let rules = TraceRules::default();
        let array = "\u{feff}[\r\n {\"b\": 1, \"a\": 2},\r\n {\"a\": 3}]";
        assert_eq!(
            normalise(array.as_bytes(), &rules).unwrap(),
            "{\"a\":2,\"b\":1}\n{\"a\":3}\n"
        );
        assert!(changes(array, "{\"a\":2.0,\"b\":1}\n\n{\"a\":3}\n", &rules, true).is_empty());
    }

    #[test]
    fn masks_and_tolerance_hide_only_what_they_name() {
        let rules = TraceRules {
            files: None,
            masks: vec!["clock".into(), "actors.*.id".into()],
            tolerance: 0.01,
        };
        let old =
            r#"{"sys":{"clock":{"ms":1}},"oclock":1,"actors":[{"id":1,"x":1.0,"y":1.0}],"id":1}"#;
        let new =
            r#"{"sys":{"clock":{"ms":2}},"oclock":2,"actors":[{"id":2,"x":1.005,"y":1.5}],"id":2}"#;
        assert_eq!(
            changes(old, new, &rules, true),
            [
                "1 actors.0.y: 1.0 -> 1.5",
                "1 id: 1 -> 2",
                "1 oclock: 1 -> 2"
            ]
        );
    }

    #[test]
    fn large_numbers_and_dotted_keys_stay_apart() {
        let rules = TraceRules::default();
        assert_eq!(
            changes("18446744073709551614", "18446744073709551615", &rules, true).len(),
            1
        );
        assert_eq!(
            changes(
                r#"{"a":{"b":1},"a.b":2}"#,
                r#"{"a":{"b":9},"a.b":2}"#,
                &rules,
                true
            ),
            ["1 a.b: 1 -> 9"]
        );
    }

    #[test]
    fn a_lost_record_counts_only_between_whole_traces() {
        let rules = TraceRules::default();
        assert_eq!(
            changes("{\"a\":1} {\"a\":2}", "{\"a\":1}", &rules, true),
            ["2 : {\"a\":2} -> none"]
        );
        assert!(changes("{\"a\":1} {\"a\":2}", "{\"a\":1}", &rules, false).is_empty());
    }

    #[test]
    fn bad_and_explosive_files_are_refused() {
        let rules = TraceRules::default();
        let error = normalise(b"{\"a\":1}\n{\"a\":", &rules).unwrap_err();
        assert!(error.to_string().contains("line 2"), "{error}");
        assert!(normalise("[".repeat(100_000).as_bytes(), &rules).is_err());
        let explosive = format!("{{\"{}\":[{}0]}}", "k".repeat(100_000), "0,".repeat(1000));
        assert!(matches!(
            normalise(explosive.as_bytes(), &rules),
            Err(TraceError::TooLarge)
        ));
    }
}
