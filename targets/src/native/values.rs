//! Values that check themselves as they are read, so that a refusal points at its place.

use std::fmt;
use std::marker::PhantomData;

use framelab_model::Outcome;
use jiff::SignedDuration;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, IntoDeserializer, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use toml::Value;

use crate::cases::{Selector, glob};

/// Declares a newtype that is read as another type, then checked.
macro_rules! checked {
    ($(#[$doc:meta])* $name:ident($inner:ty), |$raw:ident: $from:ty| $check:expr) => {
        $(#[$doc])*
        #[derive(Debug, Clone)]
        pub(crate) struct $name(pub $inner);

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let check = |$raw: $from| -> Result<$inner, String> { $check };
                check(<$from>::deserialize(deserializer)?).map(Self).map_err(de::Error::custom)
            }
        }
    };
}

fn require<T>(holds: bool, value: T, otherwise: &str) -> Result<T, String> {
    holds.then_some(value).ok_or_else(|| otherwise.to_owned())
}

checked! {
    /// Text that a process can be given.
    Text(String), |text: String| require(!text.contains('\0'), text, "text cannot hold a NUL character")
}

checked! {
    /// A name or a path.
    Word(String), |text: Text| require(!text.0.is_empty(), text.0, "this cannot be empty")
}

checked! {
    CaseName(Selector), |text: Word| Selector::parse(&text.0)
}

checked! {
    /// A pattern under `{out}`.
    OutPattern(String), |text: Word| {
        let text = text.0.trim_start_matches("{out}/").trim_start_matches("./");
        glob(text, false)?;
        let leaves = text.starts_with('/') || text.split('/').any(|part| part == "..");
        require(!leaves, text.to_owned(), "this pattern is matched under {out}, and cannot lead out of it")
    }
}

checked! {
    Regex(String), |text: Word| match regex::Regex::new(&text.0) {
        Ok(_) => Ok(text.0),
        Err(error) => {
            let error = error.to_string();
            let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
            Err(format!("{:?} is not a regular expression: {cause}", text.0))
        }
    }
}

checked! {
    /// Text such as `30s`, or a number of seconds.
    Millis(u64), |value: Value| {
        let text = scalar(&value).unwrap_or_default();
        let seconds = || SignedDuration::try_from_secs_f64(text.parse().ok()?).ok();
        let time = text.parse::<SignedDuration>().ok().or_else(seconds);
        time.filter(|time| time.as_hours() < 24 * 7)
            .and_then(|time| u64::try_from(time.as_millis()).ok())
            .filter(|&millis| millis > 0)
            .ok_or_else(|| r#"expected a time above zero and under a week, such as "500ms", "30s" or "2m""#.to_owned())
    }
}

checked! {
    /// Text such as `8MiB`, or a number of bytes.
    Bytes(u64), |value: Value| scalar(&value)
        .and_then(|text| parse_bytes(&text))
        .ok_or_else(|| r#"expected a size above zero, such as "64kB", "8MiB" or "2GB""#.to_owned())
}

checked! {
    /// The value of an engine setting or an environment variable.
    Setting(String), |value: Value| scalar(&value)
        .filter(|text| !text.contains(['\0', '\n', '\r']))
        .ok_or_else(|| "expected one line of text, a number, true or false".to_owned())
}

checked! {
    Percent(f64), |number: f64| require((0.0..=100.0).contains(&number), number, "a percentage is from 0 to 100")
}

checked! {
    Distance(f64), |number: f64| require(number.is_finite() && number >= 0.0, number, "expected a number from 0")
}

checked! {
    /// A time on the lab's clock: text such as `90s` or `1:30`, or a number of seconds.
    Time(u32), |value: Value| {
        let text = scalar(&value).unwrap_or_default();
        let parse = framelab_input::parse_time;
        parse(text.trim()).or_else(|| parse(&format!("{}s", text.trim())))
            .ok_or_else(|| r#"expected a time of at most a day, such as "500ms", "20s", "10m" or "1:36.7""#.to_owned())
    }
}

checked! {
    /// What an exit code means.
    Meaning(Outcome), |word: String| {
        let known = Outcome::ALL.iter().filter(|&&outcome| outcome <= Outcome::Crashed);
        let words: Vec<_> = known.clone().map(|outcome| outcome.as_str()).collect();
        known.copied().find(|outcome| outcome.as_str() == word)
            .ok_or_else(|| format!("{word:?} is not one of: {}", words.join(", ")))
    }
}

fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Integer(number) => Some(number.to_string()),
        Value::Float(number) => Some(number.to_string()),
        Value::Boolean(flag) => Some(flag.to_string()),
        _ => None,
    }
}

/// A size above zero, such as `64kB`, `1.5 GiB` or a bare number of bytes.
pub fn parse_bytes(text: &str) -> Option<u64> {
    let size: bytesize::ByteSize = text.trim().parse().ok()?;
    Some(size.0).filter(|&bytes| (1..u64::MAX).contains(&bytes))
}

/// A list that may be written as its only item, or as `false` when it is empty.
#[derive(Debug, Clone)]
pub(crate) struct OneOrMany<T>(pub Vec<T>);

impl<T> Default for OneOrMany<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for OneOrMany<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Items<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for Items<T> {
            type Value = Vec<T>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("text in quotes, a list in [ ], or false")
            }

            fn visit_bool<E: de::Error>(self, flag: bool) -> Result<Vec<T>, E> {
                match flag {
                    true => Err(E::invalid_value(de::Unexpected::Bool(true), &self)),
                    false => Ok(Vec::new()),
                }
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Vec<T>, E> {
                Ok(vec![T::deserialize(text.into_deserializer())?])
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Vec<T>, A::Error> {
                Ok(vec![T::deserialize(MapAccessDeserializer::new(map))?])
            }

            fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Vec<T>, A::Error> {
                Vec::deserialize(SeqAccessDeserializer::new(list))
            }
        }

        deserializer.deserialize_any(Items(PhantomData)).map(Self)
    }
}

/// Text, or a table that says more.
#[derive(Debug, Clone)]
pub(crate) enum TextOrTable<T> {
    Text(Word),
    Table(T),
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for TextOrTable<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for Either<T> {
            type Value = TextOrTable<T>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("text in quotes, or a table in { }")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<TextOrTable<T>, E> {
                Word::deserialize(text.into_deserializer()).map(TextOrTable::Text)
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<TextOrTable<T>, A::Error> {
                T::deserialize(MapAccessDeserializer::new(map)).map(TextOrTable::Table)
            }
        }

        deserializer.deserialize_any(Either(PhantomData))
    }
}

/// A table, or `false` to go without.
#[derive(Debug, Clone)]
pub(crate) struct TableOrFalse<T>(pub Option<T>);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for TableOrFalse<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Table<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for Table<T> {
            type Value = Option<T>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(r#"a table such as { duration = "20s", monkey = 1 }, or false"#)
            }

            fn visit_bool<E: de::Error>(self, flag: bool) -> Result<Option<T>, E> {
                match flag {
                    true => Err(E::invalid_value(de::Unexpected::Bool(true), &self)),
                    false => Ok(None),
                }
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Option<T>, A::Error> {
                T::deserialize(MapAccessDeserializer::new(map)).map(Some)
            }
        }

        deserializer.deserialize_any(Table(PhantomData)).map(Self)
    }
}
