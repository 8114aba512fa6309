//! The small values of `movie.toml`. Each refuses what Director cannot store, so that the TOML
//! parser reports it at its place.

use std::ops::RangeInclusive;

use encoding_rs::{Encoding, MACINTOSH, WINDOWS_1252};
use serde::Deserialize;
use toml::Value;

/// The most frames in a score or a film loop.
pub(super) const MAX_FRAMES: u16 = 32_000;

/// The widest and highest stage, member or sprite: a bitmap's row length has 12 bits.
pub(super) const MAX_SIDE: u16 = 4_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(try_from = "i64")]
pub(super) enum Version {
    Four,
    Six,
}

impl Version {
    pub fn number(self) -> u8 {
        match self {
            Self::Four => 4,
            Self::Six => 6,
        }
    }

    pub fn channels(self) -> u16 {
        match self {
            Self::Four => 48,
            Self::Six => 120,
        }
    }
}

impl TryFrom<i64> for Version {
    type Error = &'static str;

    fn try_from(number: i64) -> Result<Self, Self::Error> {
        match number {
            4 => Ok(Self::Four),
            6 => Ok(Self::Six),
            _ => Err("the version is 4 or 6"),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Platform {
    Win,
    Mac,
}

impl Platform {
    pub fn word(self) -> &'static str {
        match self {
            Self::Win => "win",
            Self::Mac => "mac",
        }
    }

    pub fn encoding(self) -> &'static Encoding {
        match self {
            Self::Win => WINDOWS_1252,
            Self::Mac => MACINTOSH,
        }
    }
}

/// A whole number from `MIN` to `MAX`.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "i64")]
pub(super) struct Within<const MIN: u16, const MAX: u16>(pub u16);

impl<const MIN: u16, const MAX: u16> TryFrom<i64> for Within<MIN, MAX> {
    type Error = String;

    fn try_from(number: i64) -> Result<Self, String> {
        u16::try_from(number)
            .ok()
            .filter(|number| (MIN..=MAX).contains(number))
            .map(Self)
            .ok_or_else(|| format!("{number} is not between {MIN} and {MAX}"))
    }
}

fn pair(value: &Value, range: RangeInclusive<i64>) -> Option<(i64, i64)> {
    let [first, second] = value.as_array()?.as_slice() else {
        return None;
    };
    let number = |value: &Value| value.as_integer().filter(|number| range.contains(number));
    Some((number(first)?, number(second)?))
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(try_from = "Value")]
pub(super) struct Size {
    pub width: i16,
    pub height: i16,
}

impl TryFrom<Value> for Size {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let (width, height) = pair(&value, 1..=MAX_SIDE.into())
            .ok_or_else(|| format!("a size is [width, height], each from 1 to {MAX_SIDE}"))?;
        Ok(Self {
            width: width as i16,
            height: height as i16,
        })
    }
}

/// Small enough that the distance between two points fits in 16 bits.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(try_from = "Value")]
pub(super) struct Point {
    pub x: i16,
    pub y: i16,
}

impl TryFrom<Value> for Point {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        let (x, y) =
            pair(&value, -10_000..=10_000).ok_or("a point is [x, y], each from -10000 to 10000")?;
        Ok(Self {
            x: x as i16,
            y: y as i16,
        })
    }
}

/// One frame, or a run of them.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "Value")]
pub(super) struct Frames {
    pub first: u16,
    pub last: u16,
}

impl TryFrom<Value> for Frames {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let text = match value {
            Value::String(text) => text,
            other => other.to_string(),
        };
        let (first, last) = text.split_once('-').unwrap_or((&text, &text));
        match (first.trim().parse(), last.trim().parse()) {
            (Ok(first @ 1..), Ok(last @ ..=MAX_FRAMES)) if first <= last => {
                Ok(Self { first, last })
            }
            _ => Err(format!(
                "frames are a number such as 2 or a run such as \"2-5\", from 1 to {MAX_FRAMES}"
            )),
        }
    }
}

pub(super) type Rgb = [u8; 3];

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "Value")]
pub(super) enum Color {
    Index(u8),
    Rgb(Rgb),
}

impl TryFrom<Value> for Color {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        let rgb = |text: &str| {
            let digits = text.strip_prefix('#')?;
            let plain = digits.len() == 6 && digits.bytes().all(|byte| byte.is_ascii_hexdigit());
            let [_, r, g, b] = u32::from_str_radix(digits, 16).ok()?.to_be_bytes();
            plain.then_some(Self::Rgb([r, g, b]))
        };
        match value {
            Value::Integer(index) => index.try_into().ok().map(Self::Index),
            Value::String(text) => rgb(&text),
            _ => None,
        }
        .ok_or("a color is \"#rrggbb\", or a palette index from 0 to 255")
    }
}

/// One name, or a list of them.
#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "Value")]
pub(super) struct Names(pub Vec<String>);

impl TryFrom<Value> for Names {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        let values = match value {
            Value::Array(values) => values,
            one => vec![one],
        };
        let names = values.iter().map(|name| name.as_str().map(str::to_owned));
        names
            .collect::<Option<Vec<_>>>()
            .filter(|names| !names.is_empty())
            .map(Self)
            .ok_or("expected a name in quotes, or a list of one or more")
    }
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Shape {
    Rect = 1,
    Rounded = 2,
    Oval = 3,
    Line = 4,
}

#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Align {
    #[default]
    Left = 0,
    Center = 1,
    Right = -1,
}
