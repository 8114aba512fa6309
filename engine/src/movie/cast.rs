//! Reading cast members.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::bytecode::Scripts;
use super::font::Families;
use super::member::Reel;
use super::{
    Bitmap, Bytecode, Config, Content, Library, Member, MemberId, Palette, Platform, Score,
    ScriptKind, Shape, ShapeKind, Sound, TextBox, Transition, Version, pict,
};
use crate::format::{Allowance, ChunkId, Container, FormatError, Reader, Result, damaged};

const AUTO_HILITE: u32 = 2;
const PLAYS_ONCE: u32 = 16;

/// The block that holds a member's script, name and linked file.
#[derive(Default)]
pub(super) struct Info<'a> {
    items: Vec<&'a [u8]>,
    flags: u32,
    /// That of its bytecode; 0 for none.
    pub script_number: usize,
}

impl<'a> Info<'a> {
    const WHAT: &'static str = "an information block";

    pub fn read(bytes: &'a [u8]) -> Result<Self> {
        if bytes.is_empty() {
            return Ok(Self::default());
        }
        let block = Reader::new(Self::WHAT, bytes);
        let start = block.at(0).size()?;
        let field = |at: usize| {
            if at + 4 <= start {
                block.at(at).u32()
            } else {
                Ok(0)
            }
        };
        Ok(Self {
            items: block.at(start).list()?,
            flags: field(12)?,
            script_number: field(16)? as usize,
        })
    }

    pub fn source(&self, platform: Platform) -> String {
        let source = platform.decode(self.items.first().copied().unwrap_or_default());
        source.trim_end_matches('\0').to_owned()
    }

    fn text(&self, item: usize, platform: Platform) -> String {
        let bytes = self.items.get(item).copied().unwrap_or_default();
        platform.decode(Reader::new(Self::WHAT, bytes).counted().unwrap_or_default())
    }
}

/// What all the members of a file need.
pub(super) struct Reading<'a> {
    pub config: &'a Config,
    pub families: Families,
}

/// One member, as every version has it.
pub(super) struct Parts<'a> {
    pub kind: u32,
    pub data: &'a [u8],
    pub info: Info<'a>,
    /// Finds a chunk or a resource that belongs to it.
    pub child: &'a dyn Fn(&[u8; 4]) -> Option<&'a [u8]>,
}

/// Reads the members of every cast that is inside the file.
pub(super) fn read(
    file: &Container,
    config: &Config,
    libraries: &[Library],
    allowance: &mut Allowance,
) -> Result<BTreeMap<MemberId, Rc<Member>>> {
    let families = Families::read(file.single(b"Fmap").unwrap_or_default(), config.platform);
    let (reading, mut members) = (Reading { config, families }, BTreeMap::new());
    for (index, library) in (1..=u16::MAX).zip(libraries) {
        let own = file.child(library.owner, b"CAS*");
        let slots = own.or_else(|| file.single(b"CAS*").filter(|_| index == 1));
        let Some(slots) = slots.filter(|_| library.file.is_empty()) else {
            continue;
        };
        allowance.take(slots.len())?;
        let scripts = Scripts::read(file, library.owner, config, allowance)?;
        for (number, slot) in (library.first_member.max(1)..=u16::MAX).zip(slots.as_chunks().0) {
            let chunk = u32::from_be_bytes(*slot);
            if chunk != 0 {
                let member = reading.of_chunk(file, chunk, &scripts, allowance);
                let member =
                    member.map_err(|error| error.within(format_args!("member {number}")))?;
                members.insert(MemberId::new(index, number), Rc::new(member));
            }
        }
    }
    Ok(members)
}

impl Reading<'_> {
    fn of_chunk(
        &self,
        file: &Container,
        chunk: ChunkId,
        scripts: &Scripts,
        allowance: &mut Allowance,
    ) -> Result<Member> {
        const WHAT: &str = "its CASt chunk";
        let Some(bytes) = file.chunk(chunk, b"CASt") else {
            return damaged("its CASt chunk is missing");
        };
        allowance.take(bytes.len())?;
        let mut record = Reader::new(WHAT, bytes);
        let (kind, data, info) = if self.config.version == Version::D4 {
            let (data_length, info_length) = (record.u16()?, record.size()?);
            let data = record.take(data_length.into())?;
            let kind = Reader::new(WHAT, data).u8()?;
            (
                kind.into(),
                data.get(2..).unwrap_or_default(),
                record.take(info_length)?,
            )
        } else {
            let (kind, info_length, data_length) = (record.u32()?, record.size()?, record.size()?);
            let info = record.take(info_length)?;
            (kind, record.take(data_length)?, info)
        };
        let info = Info::read(info)?;
        let code = scripts.get(info.script_number, self.config, allowance)?;
        self.member(
            Parts {
                kind,
                data,
                info,
                child: &|tag| file.child(chunk, tag),
            },
            code,
            allowance,
        )
    }

    pub fn member(
        &self,
        parts: Parts,
        code: Option<Rc<Bytecode>>,
        allowance: &mut Allowance,
    ) -> Result<Member> {
        let (info, platform) = (&parts.info, self.config.platform);
        let script = info.source(platform);
        allowance.take(size_of::<Member>() + script.len() + size_of_val(info.items.as_slice()))?;
        let (file, mut flaw) = (info.text(3, platform), None);
        let content = match self.content(&parts, !file.is_empty(), &mut flaw, allowance) {
            // The rest of the movie can do without it.
            Err(error @ FormatError::Unsupported(_)) => {
                flaw = Some(format!("is left out: {error}"));
                if parts.kind == 6 {
                    Content::Sound(None)
                } else {
                    Content::Other("picture")
                }
            }
            content => content?,
        };
        Ok(Member {
            name: info.text(1, platform),
            script,
            code,
            file,
            auto_hilite: parts.kind == 1 && info.flags & AUTO_HILITE != 0,
            flaw,
            content,
        })
    }

    fn content(
        &self,
        parts: &Parts,
        is_linked: bool,
        flaw: &mut Option<String>,
        allowance: &mut Allowance,
    ) -> Result<Content> {
        let (config, mut data) = (self.config, Reader::new("its record", parts.data));
        let child = |tag: &[u8; 4]| match (parts.child)(tag) {
            Some(bytes) => Ok(bytes),
            None => damaged(format!("its {} chunk is missing", tag.escape_ascii())),
        };
        Ok(match parts.kind {
            1 => Content::Bitmap(Rc::new(match (parts.child)(b"DIB ") {
                Some(dib) => {
                    Bitmap::read(data, None, config, allowance)?.with_dib(dib, allowance)?
                }
                None => {
                    let pixels = (parts.child)(b"BITD").unwrap_or_default();
                    let pixels = (!is_linked || !pixels.is_empty()).then_some(pixels);
                    Bitmap::read(data, pixels, config, allowance)?
                }
            })),
            2 => Content::FilmLoop(
                read_reel(data)?,
                Rc::new(Score::read(child(b"SCVW")?, config, &[], allowance)?),
            ),
            3 | 7 => {
                let text = TextBox::read(data, child(b"STXT")?, parts.kind == 7, self)?;
                allowance.take(text.bytes())?;
                Content::Text(Rc::new(text))
            }
            4 => {
                allowance.take(size_of::<Palette>())?;
                Content::Palette(Rc::new(Palette::read(child(b"CLUT")?)))
            }
            5 if let Some(bytes) = (parts.child)(b"PICT").filter(|it| !it.is_empty()) => {
                let (picture, is_whole) = pict::read(bytes, allowance)?;
                *flaw = (!is_whole)
                    .then(|| "is a PICT of which only bitmaps and rectangles are drawn".into());
                Content::Bitmap(Rc::new(picture))
            }
            6 => Content::Sound(self.sound(parts, is_linked, allowance)?.map(Rc::new)),
            8 => Content::Shape(read_shape(data)?),
            9 => Content::Movie(read_reel(data)?),
            11 => Content::Script(match data.u16()? {
                3 => ScriptKind::Movie,
                7 => ScriptKind::Parent,
                _ => ScriptKind::Score,
            }),
            14 => {
                let ([_, chunk, kind, flags], millis) = (data.array()?, data.u16()?);
                Content::Transition(Transition::new(kind, millis.into(), chunk, flags & 1 == 0))
            }
            5 => Content::Other("picture"),
            10 => Content::Other("digitalVideo"),
            12 => Content::Other("richText"),
            13 => Content::Other("ole"),
            15 => Content::Other("xtra"),
            kind => return damaged(format!("{kind} is no kind of member")),
        })
    }

    fn sound(
        &self,
        parts: &Parts,
        is_linked: bool,
        allowance: &mut Allowance,
    ) -> Result<Option<Sound>> {
        let child = |tag| (parts.child)(tag).filter(|it| !it.is_empty());
        let mut sound = match (child(b"snd "), child(b"sndH").zip(child(b"sndS"))) {
            (Some(resource), _) => Sound::of_resource(resource, allowance)?,
            (None, Some((header, samples))) => Sound::of_chunks(header, samples, allowance)?,
            (None, None) if is_linked => return Ok(None),
            (None, None) => {
                return Err(FormatError::Unsupported(
                    "a sound without plain samples".into(),
                ));
            }
        };
        if !self.config.is_early {
            sound.looping = !parts.info.items.is_empty() && parts.info.flags & PLAYS_ONCE == 0;
        }
        Ok(Some(sound))
    }
}

fn read_reel(mut data: Reader) -> Result<Reel> {
    let (rect, flags) = (data.rect()?, data.u32().unwrap_or(0));
    Ok(Reel {
        rect,
        looping: flags & 0x20 == 0,
        scripts: flags & 0x10 != 0,
    })
}

fn read_shape(mut data: Reader) -> Result<Shape> {
    let (kind, rect, pattern) = (data.u16()?, data.rect()?, data.u16()?);
    let [_fore, _back, filled, line, direction] = data.array()?;
    let kind = match kind {
        1 => ShapeKind::Rect,
        2 => ShapeKind::RoundRect,
        3 => ShapeKind::Oval,
        4 if direction == 6 => ShapeKind::RisingLine,
        4 => ShapeKind::FallingLine,
        _ => return damaged(format!("{kind} is no kind of shape")),
    };
    // The stored width counts from 1, which is no line at all.
    let line = i32::from((line & 15).saturating_sub(1));
    Ok(Shape {
        kind,
        rect,
        solid: pattern <= 1,
        filled: filled != 0,
        line,
    })
}
