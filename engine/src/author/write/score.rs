//! The score: a row of records for each frame, stored as its changes from the frame before.

use super::INTERNAL_CAST;
use super::bytes::{Bytes, bytes};
use crate::author::movie::{MemberNumber, Score, Sprite};
use crate::author::values::{Frames, Version};

/// A sprite whose member says what it is.
const ANY_MEMBER: u8 = 16;

/// In version 6, the entries before the first span's.
const FIRST_SPAN_ENTRY: usize = 3;

struct Layout {
    code: u16,
    record: usize,
    /// The records before the first sprite's.
    main_records: usize,
}

impl Layout {
    fn of(version: Version) -> Self {
        match version {
            Version::Four => Self {
                code: 4,
                record: 20,
                main_records: 2,
            },
            Version::Six => Self {
                code: 11,
                record: 24,
                main_records: 6,
            },
        }
    }

    fn record_of(&self, sprite: &Sprite) -> usize {
        self.main_records + usize::from(sprite.channel) - 1
    }
}

pub(super) fn score(score: &Score, version: Version) -> Bytes {
    let frames = frames(score, version);
    if version == Version::Four {
        return frames;
    }
    let layout = Layout::of(version);
    let mut entries = vec![frames.0, Vec::new(), Vec::new()];
    for sprite in &score.sprites {
        entries.extend(span(
            sprite.frames,
            layout.record_of(sprite),
            &sprite.scripts,
        ));
    }
    for &(frames, script) in &score.scripts {
        entries.extend(span(frames, 0, &[script]));
    }
    let data = entries.iter().map(Vec::len).sum();
    let Bytes(body) = bytes()
        .i32(-3)
        .u32(12)
        .len32(entries.len())
        .len32(entries.len() + 1)
        .len32(data)
        .table(&entries);
    bytes().len32(4 + body.len()).raw(&body)
}

/// The three entries of a span in version 6: where it lies, its behaviors, and its name.
fn span(frames: Frames, record: usize, scripts: &[MemberNumber]) -> [Vec<u8>; 3] {
    let place = bytes()
        .u32(frames.first.into())
        .u32(frames.last.into())
        .zeros(8)
        .len32(record);
    let behaviors = bytes().each(scripts, |list, &script| {
        list.u16(INTERNAL_CAST).u16(script).u32(0)
    });
    [place.zeros(20).0, behaviors.0, Vec::new()]
}

/// Spans are numbered sprites first, then frame scripts.
fn span_entry(span: usize) -> usize {
    FIRST_SPAN_ENTRY + 3 * span
}

fn frames(score: &Score, version: Version) -> Bytes {
    let layout = Layout::of(version);
    let records = layout.main_records + usize::from(version.channels());
    let mut before = vec![0; records * layout.record];
    let mut body = bytes();
    for frame in 1..=score.length {
        let mut row = match version {
            Version::Four => main_channels_4(score, frame),
            Version::Six => main_channels_6(score, frame),
        };
        row.resize(before.len(), 0);
        for (span, sprite) in score.sprites.iter().enumerate() {
            if holds(sprite.frames, frame) {
                let Bytes(record) = sprite_record(sprite, frame, span, version);
                row[layout.record_of(sprite) * layout.record..][..layout.record]
                    .copy_from_slice(&record);
            }
        }
        let pairs = row.chunks(layout.record).zip(before.chunks(layout.record));
        let changed = pairs.enumerate().filter(|(_, (now, before))| now != before);
        let Bytes(patches) = bytes().each(changed, |patches, (index, (now, _))| {
            patches
                .len16(now.len())
                .len16(index * layout.record)
                .raw(now)
        });
        body = body.len16(2 + patches.len()).raw(&patches);
        before = row;
    }
    let header = bytes()
        .len32(20 + body.0.len())
        .u32(20)
        .u32(0)
        .u16(layout.code);
    header
        .len16(layout.record)
        .len16(records)
        .u16(0)
        .raw(&body.0)
}

fn holds(frames: Frames, frame: u16) -> bool {
    (frames.first..=frames.last).contains(&frame)
}

/// What a main channel holds in a frame, with its position among that channel's spans.
fn in_frame<T: Copy>(channel: &[(Frames, T)], frame: u16) -> Option<(usize, T)> {
    let position = channel
        .iter()
        .position(|&(frames, _)| holds(frames, frame))?;
    Some((position, channel[position].1))
}

fn main_channels_4(score: &Score, frame: u16) -> Vec<u8> {
    let tempo = in_frame(&score.tempos, frame).map_or(0, |(_, tempo)| tempo);
    let script = in_frame(&score.scripts, frame).map_or(0, |(_, script)| script);
    let palette =
        in_frame(&score.palettes, frame).map_or(0, |(_, palette)| palette.number_in_score());
    bytes()
        .zeros(4)
        .u8(tempo)
        .zeros(11)
        .u16(script)
        .u16(0)
        .i16(palette)
        .0
}

fn main_channels_6(score: &Score, frame: u16) -> Vec<u8> {
    let script = in_frame(&score.scripts, frame).map(|(position, script)| {
        bytes()
            .u16(INTERNAL_CAST)
            .u16(script)
            .len32(span_entry(score.sprites.len() + position))
    });
    let tempo = in_frame(&score.tempos, frame).map(|(_, tempo)| bytes().zeros(6).u8(tempo));
    let palette = in_frame(&score.palettes, frame)
        .map(|(_, palette)| bytes().i16(palette.cast()).i16(palette.number_in_score()));
    // The transition and the two sounds come between the tempo and the palette.
    let records = [script, tempo, None, None, None, palette].map(|record| {
        let Bytes(mut record) = record.unwrap_or_default();
        record.resize(Layout::of(Version::Six).record, 0);
        record
    });
    records.concat()
}

fn sprite_record(sprite: &Sprite, frame: u16, span: usize, version: Version) -> Bytes {
    let (cel, at) = sprite.pose(frame);
    let flag = |set: bool, bit: u8| if set { bit } else { 0 };
    let ink = sprite.ink as u8 | flag(sprite.trails, 0x40) | flag(sprite.stretched, 0x80);
    let flags = flag(sprite.movable, 0x80);
    let line = flag(sprite.blend.is_some(), 0x10) | cel.line;
    // The file holds how much shows through, in 255ths.
    let blend = sprite
        .blend
        .map_or(0, |percent| (u16::from(100 - percent) * 255 / 100) as u8);
    let place = bytes()
        .i16(at.y)
        .i16(at.x)
        .i16(cel.size.height)
        .i16(cel.size.width);
    match version {
        Version::Four => bytes()
            .raw(&[0, ANY_MEMBER, sprite.color, sprite.background, line, ink])
            .u16(cel.member)
            .raw(&place.0)
            .u16(sprite.scripts.first().copied().unwrap_or(0))
            .raw(&[flags, blend]),
        Version::Six => bytes()
            .raw(&[ANY_MEMBER, ink, sprite.color, sprite.background])
            .u16(INTERNAL_CAST)
            .u16(cel.member)
            .len32(span_entry(span))
            .raw(&place.0)
            .raw(&[flags, blend, line, 0]),
    }
}

pub(super) fn labels(labels: &[(u16, Vec<u8>)]) -> Bytes {
    let mut end = 0;
    let table = bytes()
        .len16(labels.len())
        .each(labels, |table, (frame, name)| {
            end += name.len();
            table.u16(*frame).len16(end - name.len())
        });
    table
        .u16(0)
        .len16(end)
        .each(labels, |names, (_, name)| names.raw(name))
}
