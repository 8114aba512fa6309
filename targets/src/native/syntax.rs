//! The keys of `framelab.toml`.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use framelab_model::{Allowance, Digest};
use serde::Deserialize;
use serde::de::IgnoredAny;
use toml::Spanned;

use super::masks::Mask;
use super::values::{
    Bytes, CaseName, Distance, Meaning, Millis, OneOrMany, OutPattern, Percent, Regex, Setting,
    TableOrFalse, Text, TextOrTable, Time, Word,
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct File {
    pub include: Option<Spanned<OneOrMany<Word>>>,
    pub engine: Option<Word>,
    pub engine_data: Option<Word>,
    /// These two are read apart, once they are merged.
    #[serde(rename = "defaults")]
    _defaults: Option<IgnoredAny>,
    #[serde(rename = "target")]
    _target: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table under [[target]]")]
pub(super) struct Target {
    pub name: Spanned<Word>,
    #[serde(default)]
    pub was: OneOrMany<Word>,
    #[serde(default)]
    pub driver: Driver,
    pub path: Spanned<Word>,
    pub cases: Vec<Spanned<CaseName>>,
    #[serde(default)]
    pub exclude: Vec<Spanned<CaseName>>,
    pub edition: Option<Word>,
    #[serde(default)]
    pub data: Home,
    pub digest: Option<Digest>,
    pub path_in_build: Option<Word>,

    #[serde(default)]
    pub args: Vec<Text>,
    #[serde(default)]
    pub env: BTreeMap<Spanned<String>, Setting>,
    pub sdl: Option<Sdl>,
    pub play: Option<Spanned<TableOrFalse<Play>>>,
    pub scripts: Option<Spanned<Word>>,
    #[serde(default)]
    pub cost: Cost,

    pub game_id: Option<Word>,
    pub debugflags: Option<OneOrMany<Text>>,
    pub screenshots: Option<bool>,
    #[serde(default)]
    pub config: BTreeMap<Spanned<String>, Setting>,
    #[serde(default)]
    pub builtin: Builtin,

    #[serde(default)]
    pub command: Vec<Spanned<Text>>,
    #[serde(default)]
    pub setup: Vec<Spanned<Text>>,
    pub frames: Option<OutPattern>,
    #[serde(default)]
    pub exit_codes: BTreeMap<Spanned<String>, Meaning>,

    pub page: Option<Word>,
    #[serde(default)]
    pub browser: Browser,

    #[serde(default)]
    pub threshold: Threshold,
    #[serde(default)]
    pub masks: Vec<Mask>,
    pub expected: Option<Spanned<OneOrMany<Word>>>,
    pub reference: Option<References>,
    #[serde(default)]
    pub log: Log,
    pub traces: Option<Traces>,
    pub timeout: Option<Millis>,
    #[serde(default)]
    pub limits: Limits,
    #[serde(default)]
    pub case: BTreeMap<Spanned<String>, Case>,
}

pub(super) type References = Spanned<OneOrMany<TextOrTable<Reference>>>;

#[derive(Deserialize, Default, Clone, Copy, PartialEq)]
#[serde(rename_all = "snake_case")]
pub(super) enum Driver {
    #[default]
    Scummvm,
    Command,
    Browser,
}

#[derive(Deserialize, Default)]
#[serde(
    deny_unknown_fields,
    expecting = "a table such as { picture = \"#screen\" }"
)]
pub(super) struct Browser {
    pub picture: Option<Word>,
    pub state: Option<Text>,
    pub size: Option<[u32; 2]>,
    pub version: Option<Word>,
}

#[derive(Deserialize, Default, Clone, Copy, PartialEq)]
#[serde(rename_all = "snake_case")]
pub(super) enum Home {
    #[default]
    Lab,
    Worker,
    Build,
}

#[derive(Deserialize)]
#[serde(
    deny_unknown_fields,
    expecting = "settings under [target.case.\"NAME\"]"
)]
pub(super) struct Case {
    #[serde(default)]
    pub was: OneOrMany<Word>,
    #[serde(default)]
    pub args: Vec<Text>,
    #[serde(default)]
    pub threshold: Threshold,
    #[serde(default)]
    pub masks: Vec<Mask>,
    pub timeout: Option<Millis>,
    pub play: Option<Spanned<TableOrFalse<Play>>>,
    pub expected: Option<Spanned<OneOrMany<Word>>>,
    pub reference: Option<References>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Play {
    pub duration: Time,
    pub monkey: Option<u64>,
    pub input: Option<Word>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Reference {
    pub picture: Word,
    pub frame: Option<Setting>,
    #[serde(default)]
    pub threshold: Threshold,
    #[serde(default)]
    pub masks: Vec<Mask>,
}

#[derive(Deserialize, Default)]
#[serde(try_from = "ThresholdKeys")]
pub(super) struct Threshold {
    pub tolerance: Option<u8>,
    pub allowance: Option<Allowance>,
}

#[derive(Deserialize)]
#[serde(
    deny_unknown_fields,
    expecting = "a table such as { tolerance = 2, pixels = 0 }"
)]
struct ThresholdKeys {
    tolerance: Option<u8>,
    pixels: Option<u64>,
    percent: Option<Percent>,
}

impl TryFrom<ThresholdKeys> for Threshold {
    type Error = &'static str;

    fn try_from(keys: ThresholdKeys) -> Result<Self, Self::Error> {
        let allowance = match (keys.pixels, keys.percent) {
            (Some(_), Some(_)) => {
                return Err("a threshold takes `pixels` or `percent`, never both: remove one");
            }
            (Some(pixels), None) => Some(Allowance::Pixels(pixels)),
            (None, percent) => percent.map(|percent| Allowance::Percent(percent.0)),
        };
        Ok(Self {
            tolerance: keys.tolerance,
            allowance,
        })
    }
}

#[derive(Deserialize)]
#[serde(
    deny_unknown_fields,
    expecting = "a table such as { frames = 60, skip = 2 }"
)]
pub(super) struct Sdl {
    pub frames: NonZeroU32,
    #[serde(default)]
    pub skip: u32,
}

#[derive(Deserialize, Default)]
#[serde(
    deny_unknown_fields,
    default,
    expecting = "a table such as { frames = 30 }"
)]
pub(super) struct Builtin {
    pub frames: Option<NonZeroU32>,
    pub args: Vec<Text>,
    pub state: bool,
}

#[derive(Deserialize, Default)]
#[serde(
    deny_unknown_fields,
    default,
    expecting = "a table such as { errors = ['^FATAL'] }"
)]
pub(super) struct Log {
    pub errors: OneOrMany<Regex>,
    pub ignore: OneOrMany<Regex>,
    pub replay: Option<OneOrMany<Regex>>,
    pub masks: OneOrMany<Regex>,
}

#[derive(Deserialize)]
#[serde(
    deny_unknown_fields,
    expecting = "a table such as { files = \"*.jsonl\" }"
)]
pub(super) struct Traces {
    pub files: Option<OutPattern>,
    #[serde(default)]
    pub masks: OneOrMany<Word>,
    pub tolerance: Option<Distance>,
}

#[derive(Deserialize, Default)]
#[serde(deny_unknown_fields, expecting = "a table such as { log = \"8MiB\" }")]
pub(super) struct Limits {
    pub log: Option<Bytes>,
    pub output: Option<Bytes>,
    pub frames: Option<NonZeroU32>,
}

#[derive(Deserialize, Default)]
#[serde(deny_unknown_fields)]
pub(super) struct Cost {
    pub judged: Option<bool>,
    pub cpu_factor: Option<f64>,
    pub cpu_more: Option<Millis>,
    pub memory_factor: Option<f64>,
    pub memory_more: Option<Bytes>,
}
