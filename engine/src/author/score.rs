//! Checking the score of a movie or a film loop.

use std::ops::Range;

use toml::Spanned;

use super::Mistake;
use super::movie::{Body, Cel, PaletteChoice, Score, ScriptKind, Sprite};
use super::resolve::{Resolver, each};
use super::source::{FrameSource, Key, MovieSource, SpriteSource};
use super::values::{Frames, MAX_SIDE, Point, Size, Version};

/// Labels are found through 16-bit offsets.
const MAX_LABEL_BYTES: usize = 32_000;

fn overlap(a: Frames, b: Frames) -> Option<u16> {
    let first = a.first.max(b.first);
    (first <= a.last.min(b.last)).then_some(first)
}

impl Score {
    /// Puts the movie's palette in frame 1, unless that frame names one: players follow the
    /// palette channel more faithfully than the movie's default.
    pub fn start_with(&mut self, palette: PaletteChoice) {
        if !self.palettes.iter().any(|(frames, _)| frames.first == 1) {
            self.palettes.push((Frames { first: 1, last: 1 }, palette));
        }
    }
}

impl Resolver<'_> {
    /// The movie's own score.
    pub fn score(&mut self, source: &MovieSource) -> Result<Score, Mistake> {
        let sprites = source
            .sprite
            .iter()
            .filter_map(|sprite| sprite.frames.as_ref());
        let named = sprites.chain(source.frame.iter().map(|frame| &frame.frames));
        let last_named = named.map(|frames| frames.get_ref().last).max();
        let length = source
            .frames
            .map(|frames| frames.0)
            .or(last_named)
            .unwrap_or(1);
        let mut score = self.sprites(length, &source.sprite)?;
        for frame in &source.frame {
            self.frame(frame, &mut score)?;
        }
        score.labels.sort();
        Ok(score)
    }

    pub fn film_loop(
        &mut self,
        length: &Spanned<u16>,
        sprites: &[SpriteSource],
        repeat: bool,
    ) -> Result<Body, Mistake> {
        if let Some(script) = sprites.iter().find_map(|sprite| sprite.script.as_ref()) {
            return Err(self
                .toml
                .at(script, "scripts do not run inside a film loop"));
        }
        let score = self.sprites(*length.get_ref(), sprites)?;
        let Some([left, top, right, bottom]) = bounds(&score) else {
            return Err(self
                .toml
                .at(length, "a film loop needs a [[member.sprite]]"));
        };
        let (width, height) = (right - left, bottom - top);
        if width.max(height) > MAX_SIDE.into() || left.abs().max(top.abs()) > 20_000 {
            let limit = format!("this film loop spreads over more than {MAX_SIDE}x{MAX_SIDE}");
            return Err(self.toml.at(length, limit));
        }
        Ok(Body::FilmLoop {
            corner: Point {
                x: left as i16,
                y: top as i16,
            },
            size: Size {
                width: width as i16,
                height: height as i16,
            },
            score,
            repeat,
        })
    }

    fn sprites(&mut self, length: u16, sources: &[SpriteSource]) -> Result<Score, Mistake> {
        let mut score = Score {
            length,
            ..Score::default()
        };
        for source in sources {
            let next = score.sprites.last().map_or(1, |last| last.channel + 1);
            let sprite = self.sprite(source, next, length)?;
            let others = score
                .sprites
                .iter()
                .filter(|other| other.channel == sprite.channel);
            if let Some(frame) = others
                .filter_map(|other| overlap(other.frames, sprite.frames))
                .min()
            {
                let taken = format!(
                    "channel {} already has a sprite in frame {frame}",
                    sprite.channel
                );
                return Err(self.toml.mistake(channel_span(source), taken));
            }
            score.sprites.push(sprite);
        }
        Ok(score)
    }

    fn sprite(&mut self, source: &SpriteSource, next: u16, length: u16) -> Result<Sprite, Mistake> {
        let version = self.family.version;
        let channel = source
            .channel
            .as_ref()
            .map_or(next, |channel| channel.get_ref().0);
        if channel > version.channels() {
            let (number, channels) = (version.number(), version.channels());
            let limit = format!("version {number} has {channels} channels, and this is {channel}");
            return Err(self.toml.mistake(channel_span(source), limit));
        }
        let frames = match &source.frames {
            Some(frames) => self.frames(frames, length)?,
            None => Frames {
                first: 1,
                last: length,
            },
        };
        let cels = each(&Some(source.member.clone()))
            .map(|name| self.cel(&name, source.size))
            .collect::<Result<_, _>>()?;
        let scripts: Vec<_> = each(&source.script)
            .map(|file| self.script_member(&file, ScriptKind::Score))
            .collect::<Result<_, _>>()?;
        if let (Some(files), Version::Four, 2..) = (&source.script, version, scripts.len()) {
            let one = self
                .toml
                .at(files, "a sprite of version 4 takes one script");
            return Err(one.help("behaviors need `version = 6`"));
        }
        Ok(Sprite {
            channel,
            frames,
            cels,
            from: source.at,
            to: source.to.unwrap_or(source.at),
            stretched: source.size.is_some(),
            ink: source.ink,
            blend: source.blend.map(|percent| percent.0 as u8),
            color: self.color(&source.color, 255)?,
            background: self.color(&source.background, 0)?,
            scripts,
            movable: source.movable,
            trails: source.trails,
        })
    }

    fn cel(&mut self, name: &Spanned<String>, stretch: Option<Size>) -> Result<Cel, Mistake> {
        let member = self.shown_member(name)?;
        let Some(found) = self.cast.get(&member) else {
            return Err(self
                .toml
                .at(name, "a film loop can show only the film loops above it"));
        };
        let Some((own, anchor)) = found.body.extent() else {
            return Err(self
                .toml
                .at(name, "a palette or a script cannot be a sprite"));
        };
        let size = stretch.unwrap_or(own);
        let scaled = |at: i16, to: i16, from: i16| i32::from(at) * i32::from(to) / i32::from(from);
        let anchor = (
            scaled(anchor.x, size.width, own.width),
            scaled(anchor.y, size.height, own.height),
        );
        let line = match found.body {
            Body::Shape { line, .. } => line,
            _ => 0,
        };
        Ok(Cel {
            member,
            size,
            anchor,
            line,
        })
    }

    fn frames(&self, frames: &Spanned<Frames>, length: u16) -> Result<Frames, Mistake> {
        if frames.get_ref().last > length {
            return Err(self.toml.at(frames, format!("the last frame is {length}")));
        }
        Ok(*frames.get_ref())
    }

    fn frame(&mut self, source: &FrameSource, score: &mut Score) -> Result<(), Mistake> {
        let frames = self.frames(&source.frames, score.length)?;
        if let Some(file) = self.vacant(&source.script, "script", frames, &score.scripts)? {
            score
                .scripts
                .push((frames, self.script_member(file, ScriptKind::Score)?));
        }
        if let Some(name) = self.vacant(&source.palette, "palette", frames, &score.palettes)? {
            score.palettes.push((frames, self.palette(name)?));
        }
        if let Some(tempo) = self.vacant(&source.tempo, "tempo", frames, &score.tempos)? {
            score.tempos.push((frames, tempo.get_ref().0 as u8));
        }
        let Some(label) = &source.label else {
            return Ok(());
        };
        if score.labels.iter().any(|(frame, _)| *frame == frames.first) {
            return Err(self
                .toml
                .at(label, format!("frame {} already has a label", frames.first)));
        }
        score.labels.push((frames.first, self.name(label)?));
        if score
            .labels
            .iter()
            .map(|(_, name)| name.len())
            .sum::<usize>()
            > MAX_LABEL_BYTES
        {
            let limit = format!("all labels together may have {MAX_LABEL_BYTES} characters");
            return Err(self.toml.at(label, limit));
        }
        Ok(())
    }

    /// The key, if it is given and its channel is free in those frames.
    fn vacant<'k, K, T>(
        &self,
        key: &'k Key<K>,
        what: &str,
        frames: Frames,
        channel: &[(Frames, T)],
    ) -> Result<Option<&'k Spanned<K>>, Mistake> {
        match (
            key,
            channel
                .iter()
                .find_map(|(other, _)| overlap(*other, frames)),
        ) {
            (Some(key), Some(frame)) => Err(self
                .toml
                .at(key, format!("frame {frame} already has a {what}"))),
            _ => Ok(key.as_ref()),
        }
    }
}

fn channel_span(source: &SpriteSource) -> Range<usize> {
    source
        .channel
        .as_ref()
        .map_or(source.member.span(), Spanned::span)
}

/// Left, top, right and bottom of all that a score ever shows.
fn bounds(score: &Score) -> Option<[i32; 4]> {
    let poses = score.sprites.iter().flat_map(|sprite| {
        (sprite.frames.first..=sprite.frames.last).map(|frame| sprite.pose(frame))
    });
    let boxes = poses.map(|(cel, at)| {
        let (left, top) = (
            i32::from(at.x) - cel.anchor.0,
            i32::from(at.y) - cel.anchor.1,
        );
        [
            left,
            top,
            left + i32::from(cel.size.width),
            top + i32::from(cel.size.height),
        ]
    });
    boxes.reduce(|a, b| {
        [
            a[0].min(b[0]),
            a[1].min(b[1]),
            a[2].max(b[2]),
            a[3].max(b[3]),
        ]
    })
}
