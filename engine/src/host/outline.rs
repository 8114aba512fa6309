//! A movie's score, cast and scripts as plain data, for the lab's inspector.

use serde::Serialize;

use super::recorder::encode;
use crate::compositor::Compositor;
use crate::geometry::Rect;
use crate::lingo::Script;
use crate::movie::{
    Bytecode, Content, Ink, Member, MemberId, Movie, Palette, PaletteId, Pixels, ScriptKind, Sprite,
};
use crate::playback::{Item, Look, Scene, Shared};

const THUMBNAIL_SIDE: i32 = 96;
const MAX_THUMBNAILS: usize = 2000;
const MAX_SPANS: usize = 50_000;

/// What one file holds. Casts in other files are not read.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Outline {
    pub frames: usize,
    /// Frames and their names.
    pub labels: Vec<(usize, String)>,
    pub spans: Vec<Span>,
    /// Whether the score has more spans than those.
    pub is_cut: bool,
    pub members: Vec<CastMember>,
    /// The movie script that old movies keep outside the cast.
    pub script: String,
}

/// Frames in a row in which a channel holds one member with one ink. Channel 0 holds frame scripts.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Span {
    pub channel: usize,
    /// From 1, and both are in it.
    pub from: usize,
    pub to: usize,
    pub library: u16,
    pub member: u16,
    pub ink: u8,
}

#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct CastMember {
    pub library: u16,
    pub member: u16,
    pub name: String,
    /// Lingo's word for it; a script's has its kind in front.
    pub kind: &'static str,
    pub script: String,
    /// A PNG file, in the palette that the movie starts with.
    #[serde(skip)]
    pub thumbnail: Option<Vec<u8>>,
}

/// Reads a movie's file, or a projector's first movie, or says why the player cannot.
pub fn outline(file: &[u8]) -> Result<Outline, String> {
    let movie = Movie::read(file).map_err(|error| error.to_string())?;
    let (mut spans, mut open) = (Vec::<Span>::new(), std::collections::HashMap::new());
    for (frame, number) in movie.score.frames.iter().zip(1..) {
        for (channel, sprite) in &frame.cells {
            let script = sprite.scripts.first().filter(|_| *channel == 0);
            let MemberId {
                library,
                number: member,
            } = script.map_or(sprite.member, |it| it.script);
            let ink = sprite.ink as u8;
            match open.get(channel).map(|&place: &usize| &mut spans[place]) {
                Some(last)
                    if (last.to + 1, last.library, last.member, last.ink)
                        == (number, library, member, ink) =>
                {
                    last.to = number
                }
                _ if member == 0 => {}
                _ => {
                    open.insert(*channel, spans.len());
                    spans.push(Span {
                        channel: *channel,
                        from: number,
                        to: number,
                        library,
                        member,
                        ink,
                    });
                }
            }
        }
        if spans.len() > MAX_SPANS {
            break;
        }
    }
    let palette = first_palette(&movie);
    let members = movie
        .members
        .iter()
        .enumerate()
        .map(|(place, (id, member))| CastMember {
            library: id.library,
            member: id.number,
            name: member.name.clone(),
            kind: match member.content {
                Content::Script(ScriptKind::Movie) => "movie script",
                Content::Script(ScriptKind::Score) => "score script",
                Content::Script(ScriptKind::Parent) => "parent script",
                _ => member.kind(),
            },
            script: match member.macros().filter(|_| movie.config.is_early) {
                Some(macros) if !member.has_script() => macros,
                _ => text(&member.script, member.code.as_deref()),
            },
            thumbnail: palette
                .as_ref()
                .filter(|_| place < MAX_THUMBNAILS)
                .and_then(|it| thumbnail(member, it)),
        });
    Ok(Outline {
        frames: movie.score.frames.len(),
        is_cut: spans.len() > MAX_SPANS,
        spans,
        members: members.collect(),
        labels: movie.labels,
        script: text(&movie.script, movie.code.as_deref()),
    })
}

/// The text that the lines of errors and call stacks point into.
fn text(source: &str, code: Option<&Bytecode>) -> String {
    code.map_or(source.into(), |code| {
        Script::decompile("", code, source).source.to_string()
    })
}

fn first_palette(movie: &Movie) -> Option<Palette> {
    let in_score = movie.score.frames.first().and_then(|frame| frame.palette);
    match in_score.unwrap_or(movie.config.palette) {
        PaletteId::BuiltIn(number) => Palette::built_in(number),
        PaletteId::Member(id) => match &movie.members.get(&id)?.content {
            Content::Palette(palette) => Some(Palette::clone(palette)),
            _ => None,
        },
    }
}

/// A picture is made smaller, and a text is cut off.
fn thumbnail(member: &Member, palette: &Palette) -> Option<Vec<u8>> {
    let look = match &member.content {
        Content::Bitmap(bitmap) if !matches!(bitmap.pixels, Pixels::Linked) => {
            Look::Bitmap(Shared(bitmap.clone()), None)
        }
        Content::Text(text) => Look::Text(Shared(text.clone())),
        Content::Shape(shape) => Look::Shape(*shape),
        _ => return None,
    };
    let own = member.bounds();
    let longest = own.width().max(own.height()).max(THUMBNAIL_SIDE);
    let fitted = |side: i32| (side * THUMBNAIL_SIDE / longest).max(1);
    let (rect, size) = match look {
        Look::Text(_) => (
            Rect::sized(own.width(), own.height()),
            Rect::sized(
                own.width().min(THUMBNAIL_SIDE),
                own.height().min(THUMBNAIL_SIDE),
            ),
        ),
        _ => [Rect::sized(fitted(own.width()), fitted(own.height())); 2].into(),
    };
    let Sprite {
        blend, fore, back, ..
    } = Sprite::default();
    let item = Item {
        look,
        rect,
        clip: size,
        ink: Ink::Copy,
        blend,
        fore,
        back,
        trails: false,
        palette: None,
    };
    let scene = Scene {
        movie: 0,
        size,
        colour: 0,
        palette: palette.clone(),
        items: vec![item],
        is_deep: false,
        transition: None,
    };
    (!own.is_empty()).then(|| encode(&Compositor::new(scene).changed_picture()?).ok())?
}
