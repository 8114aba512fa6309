//! A cast member: its CASt chunk, and the chunk that holds its content.

use super::bytes::{Bytes, bytes};
use super::container::{Container, Tag};
use super::score;
use crate::author::colors::Colors;
use crate::author::movie::{Body, Member, Movie, ScriptKind, Text};
use crate::author::picture::Bitmap;
use crate::author::values::{Point, Rgb, Size, Version};

const NO_CROP: u32 = 0x02;
const SOUND: u32 = 0x08;
const RUN_SCRIPTS: u32 = 0x10;
const PLAY_ONCE: u32 = 0x20;

const ORIGIN: Point = Point { x: 0, y: 0 };

/// Adds the member's chunks, and gives the id of its CASt.
pub(super) fn add(
    container: &mut Container,
    member: &Member,
    movie: &Movie,
    colors: &Colors,
) -> u32 {
    let (kind, Bytes(data)) = data(&member.body, movie);
    let Bytes(info) = info(member);
    let chunk = match movie.version {
        Version::Four => bytes()
            .len16(2 + data.len())
            .len32(info.len())
            .u8(kind)
            .u8(0)
            .raw(&data)
            .raw(&info),
        Version::Six => bytes()
            .u32(kind.into())
            .len32(info.len())
            .len32(data.len())
            .raw(&info)
            .raw(&data),
    };
    let id = container.add(b"CASt", chunk);
    if let Some((tag, content)) = content(&member.body, movie.version, colors) {
        container.add_owned(id, tag, content);
    }
    id
}

fn info(member: &Member) -> Bytes {
    let mut items = vec![member.script.clone(), bytes().pstr(&member.name).0];
    if let Body::Movie { file_name, .. } = &member.body {
        items.extend([Vec::new(), bytes().pstr(file_name).0]);
    }
    bytes().u32(20).zeros(16).len16(items.len()).table(&items)
}

/// The member's type number and the fields that go with it.
fn data(body: &Body, movie: &Movie) -> (u8, Bytes) {
    match *body {
        Body::Bitmap { ref bitmap, anchor } => (1, bitmap_fields(bitmap, anchor, movie)),
        Body::FilmLoop {
            corner,
            size,
            repeat,
            ..
        } => (2, loop_fields(corner, size, repeat, 0)),
        Body::Text(ref text) => (3, text_fields(text)),
        Body::Palette(_) | Body::MoviePalette => (4, bytes()),
        Body::Button(ref text) => (7, text_fields(text).u16(1)),
        Body::Shape {
            shape,
            size,
            filled,
            line,
        } => {
            let fields = bytes().u16(shape as u16).rect(ORIGIN, size).u16(1);
            (8, fields.u8(255).u8(0).u8(filled.into()).u8(line).u8(5))
        }
        Body::Movie {
            size,
            run_scripts,
            repeat,
            ..
        } => {
            let scripts = if run_scripts { RUN_SCRIPTS } else { 0 };
            (9, loop_fields(ORIGIN, size, repeat, scripts))
        }
        Body::Script(kind) => (
            11,
            bytes().u16(match (kind, movie.version) {
                (ScriptKind::Score, _) => 1,
                (ScriptKind::Movie, _) | (ScriptKind::Parent, Version::Four) => 3,
                (ScriptKind::Parent, Version::Six) => 7,
            }),
        ),
    }
}

fn bitmap_fields(bitmap: &Bitmap, anchor: Point, movie: &Movie) -> Bytes {
    let in_color = bitmap.depth > 1;
    let fields = bytes()
        .len16(bitmap.row_bytes | if in_color { 0x8000 } else { 0 })
        .rect(ORIGIN, bitmap.size)
        .rect(ORIGIN, bitmap.size)
        .i16(anchor.y)
        .i16(anchor.x);
    let palette = movie.palette;
    match (in_color, movie.version) {
        (false, Version::Four) => fields,
        (false, Version::Six) => fields.u8(0),
        (true, Version::Four) => fields.u16(bitmap.depth).i16(palette.number()),
        (true, Version::Six) => fields
            .u16(bitmap.depth)
            .i16(palette.cast())
            .i16(palette.number()),
    }
}

fn loop_fields(corner: Point, size: Size, repeat: bool, flags: u32) -> Bytes {
    let once = if repeat { 0 } else { PLAY_ONCE };
    bytes()
        .rect(corner, size)
        .u32(NO_CROP | 0x04 | SOUND | once | flags)
        .u16(0)
}

fn text_fields(text: &Text) -> Bytes {
    bytes()
        .u8(text.border)
        .zeros(3) // no gutter, no shadow, a box that fits its text
        .i16(text.align as i16)
        .raw(&[0xFF; 6]) // on white
        .u16(0)
        .rect(ORIGIN, text.size)
        .i16(text.size.height)
        .u8(0)
        .u8(text.editable.into())
        .i16(text.size.height)
}

fn content(body: &Body, version: Version, colors: &Colors) -> Option<(&'static Tag, Bytes)> {
    match body {
        Body::Bitmap { bitmap, .. } => Some((b"BITD", pixels(bitmap))),
        Body::FilmLoop { score, .. } => Some((b"SCVW", score::score(score, version))),
        Body::Text(text) | Body::Button(text) => Some((b"STXT", styled(text))),
        Body::Palette(entries) => Some((b"CLUT", color_table(entries))),
        Body::MoviePalette => Some((b"CLUT", color_table(colors.entries()))),
        Body::Shape { .. } | Body::Movie { .. } | Body::Script(_) => None,
    }
}

fn color_table(entries: &[Rgb]) -> Bytes {
    bytes().each(entries.as_flattened(), |table, &level| {
        table.u8(level).u8(level)
    })
}

/// One run of black text in the application font.
fn styled(text: &Text) -> Bytes {
    let size = text.font_size;
    let run = bytes()
        .u32(0)
        .u16(size * 4 / 3)
        .u16(size)
        .u16(1)
        .u16(0)
        .u16(size)
        .zeros(6);
    let style = bytes().u16(1).raw(&run.0);
    bytes()
        .u32(12)
        .len32(text.text.len())
        .len32(style.0.len())
        .raw(&text.text)
        .raw(&style.0)
}

/// Readers know raw pixels only by their length, so packing must be shorter to be used.
fn pixels(bitmap: &Bitmap) -> Bytes {
    let packed = bytes().each(bitmap.rows.chunks(bitmap.row_bytes), pack_row);
    if packed.0.len() < bitmap.rows.len() {
        packed
    } else {
        bytes().raw(&bitmap.rows)
    }
}

fn pack_row(mut packed: Bytes, mut row: &[u8]) -> Bytes {
    const LONGEST: usize = 128;
    while let [first, ..] = *row {
        let ahead = &row[..row.len().min(LONGEST)];
        let mut length = ahead.iter().take_while(|&&byte| byte == first).count();
        packed = if length >= 3 {
            packed.u8((257 - length) as u8).u8(first)
        } else {
            let next_run = ahead.windows(3).position(|three| three == [three[0]; 3]);
            length = next_run.unwrap_or(ahead.len());
            packed.u8(length as u8 - 1).raw(&row[..length])
        };
        row = &row[length..];
    }
    packed
}
