//! `movie.toml` as it is typed. Unknown keys are refused.

use std::ops::Range;

use serde::Deserialize;
use toml::Spanned;

use super::values::{
    Align, Color, Frames, MAX_FRAMES, Names, Platform, Point, Shape, Size, Version, Within,
};
use crate::movie::Ink;

/// A key that may be left out, with its place.
pub(super) type Key<T> = Option<Spanned<T>>;

/// The highest member number.
pub(super) const MAX_MEMBERS: u16 = 32_000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct MovieSource {
    pub version: Key<Version>,
    pub platform: Key<Platform>,
    pub stage: Option<Size>,
    pub background: Key<Color>,
    pub palette: Key<String>,
    pub tempo: Option<Within<1, 120>>,
    pub frames: Option<Within<1, MAX_FRAMES>>,
    pub script: Key<Names>,
    pub links: Key<Names>,
    pub check_lingo: Option<bool>,
    #[serde(default)]
    pub member: Vec<MemberSource>,
    #[serde(default)]
    pub sprite: Vec<SpriteSource>,
    #[serde(default)]
    pub frame: Vec<FrameSource>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct MemberSource {
    pub name: Spanned<String>,
    pub number: Key<Within<1, MAX_MEMBERS>>,

    pub bitmap: Key<String>,
    pub shape: Key<Shape>,
    pub text: Key<String>,
    pub button: Key<String>,
    pub palette: Key<String>,
    #[serde(rename = "loop")]
    pub film_loop: Key<Within<1, MAX_FRAMES>>,
    pub movie: Key<String>,
    pub parent: Key<String>,

    pub script: Key<String>,
    pub size: Key<Size>,
    pub anchor: Key<Point>,
    pub depth: Key<i64>,
    pub filled: Key<bool>,
    pub border: Key<Within<0, 5>>,
    pub align: Key<Align>,
    pub editable: Key<bool>,
    pub font_size: Key<Within<4, 255>>,
    pub repeat: Key<bool>,
    pub run_scripts: Key<bool>,
    #[serde(default)]
    pub sprite: Vec<SpriteSource>,
}

impl MemberSource {
    /// The keys present that only some kinds of member take.
    pub fn options(&self) -> impl Iterator<Item = (&'static str, Range<usize>)> {
        fn span<T>(key: &Key<T>) -> Option<Range<usize>> {
            key.as_ref().map(Spanned::span)
        }
        let first_sprite = self.sprite.first().map(|sprite| sprite.member.span());
        [
            ("bitmap", span(&self.bitmap)),
            ("shape", span(&self.shape)),
            ("text", span(&self.text)),
            ("button", span(&self.button)),
            ("palette", span(&self.palette)),
            ("loop", span(&self.film_loop)),
            ("movie", span(&self.movie)),
            ("parent", span(&self.parent)),
            ("script", span(&self.script)),
            ("size", span(&self.size)),
            ("anchor", span(&self.anchor)),
            ("depth", span(&self.depth)),
            ("filled", span(&self.filled)),
            ("border", span(&self.border)),
            ("align", span(&self.align)),
            ("editable", span(&self.editable)),
            ("font_size", span(&self.font_size)),
            ("repeat", span(&self.repeat)),
            ("run_scripts", span(&self.run_scripts)),
            ("sprite", first_sprite),
        ]
        .into_iter()
        .filter_map(|(key, span)| Some((key, span?)))
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SpriteSource {
    pub channel: Key<Within<1, 120>>,
    pub frames: Key<Frames>,
    pub member: Spanned<Names>,
    #[serde(default)]
    pub at: Point,
    pub to: Option<Point>,
    pub size: Option<Size>,
    #[serde(default)]
    pub ink: Ink,
    pub blend: Option<Within<0, 100>>,
    pub color: Key<Color>,
    pub background: Key<Color>,
    pub script: Key<Names>,
    #[serde(default)]
    pub movable: bool,
    #[serde(default)]
    pub trails: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct FrameSource {
    pub frames: Spanned<Frames>,
    pub label: Key<String>,
    pub script: Key<String>,
    pub palette: Key<String>,
    pub tempo: Key<Within<1, 120>>,
}
