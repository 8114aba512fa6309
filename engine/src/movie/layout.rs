//! Where each version keeps the fields of a frame.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::score::Attachment;
use super::{
    Config, Frame, Ink, MemberId, PaletteCell, PaletteEffect, PaletteId, Shape, ShapeKind, Sprite,
    Tempo, Transition, TransitionCell, Version,
};
use crate::format::{Allowance, Reader, Result, damaged};
use crate::geometry::{Point, Rect};

pub(super) struct Layout<'a> {
    config: &'a Config,
    version: Version,
    entries: &'a [&'a [u8]],
    marks: &'a [[bool; 2]],
    pub shapes: BTreeMap<MemberId, Shape>,
    pub buttons: BTreeSet<MemberId>,
}

impl<'a> Layout<'a> {
    pub fn new(config: &'a Config, entries: &'a [&'a [u8]], marks: &'a [[bool; 2]]) -> Self {
        Self {
            config,
            version: config.version,
            entries,
            marks,
            shapes: BTreeMap::new(),
            buttons: BTreeSet::new(),
        }
    }

    pub fn record_size(&self) -> usize {
        match self.version {
            _ if self.config.is_early => 16,
            Version::D4 => 20,
            _ => 24,
        }
    }

    pub fn first_sprite(&self) -> usize {
        if self.version == Version::D6 { 6 } else { 2 }
    }

    /// A frame without its cells.
    fn effects(&self, buffer: &[u8], previous: &Frame) -> Result<Frame> {
        let main = Reader::new("a frame", buffer);
        let in_cast = |at| member(&mut main.at(at));
        let (tempo, transition, sounds) = match self.version {
            Version::D4 => {
                let millis = 250 * u32::from(buffer[2] & 0x7F);
                let transition =
                    Transition::new(buffer[5], millis, buffer[3], buffer[2] & 0x80 != 0);
                // Those kinds are MIDI commands, and sounds in a file of samples.
                let sound = |at, kind: u8| {
                    main.at(at)
                        .u16()
                        .map(|it| MemberId::new(1, it * u16::from(!matches!(kind, 10..=15 | 0x16))))
                };
                (
                    Tempo::of_byte(buffer[4], self.config.is_early),
                    transition.map(TransitionCell::Own),
                    [sound(6, buffer[1])?, sound(8, buffer[10])?],
                )
            }
            Version::D5 => (
                Tempo::of_byte(buffer[21], false),
                Some(TransitionCell::Member(in_cast(12)?)),
                [in_cast(4)?, in_cast(8)?],
            ),
            Version::D6 => (
                Tempo::of_code(buffer[30], main.at(28).u16()?),
                Some(TransitionCell::Member(in_cast(48)?)),
                [in_cast(96)?, in_cast(72)?],
            ),
        };
        let palette_cell = self
            .palette_effect(&main)?
            .map(|effect| match previous.palette_cell {
                Some(last) if last.effect == effect => PaletteCell {
                    place: last.place + 1,
                    ..last
                },
                _ => PaletteCell {
                    effect,
                    place: 0,
                    before: previous.palette,
                },
            });
        Ok(Frame {
            cells: Vec::new(),
            tempo,
            palette: palette_cell
                .map(|it| it.effect.palette)
                .or(previous.palette),
            palette_cell,
            transition,
            sounds,
        })
    }

    fn palette_effect(&self, main: &Reader) -> Result<Option<PaletteEffect>> {
        let (library, mut fields) = match self.version {
            Version::D4 => (1, main.at(self.record_size())),
            Version::D5 => (main.at(24).u16()?, main.at(26)),
            Version::D6 => (main.at(120).u16()?, main.at(122)),
        };
        let (number, [a, b, c, d]) = (fields.i16()?, fields.array()?);
        let [first, last, flags, speed] = if self.version == Version::D4 {
            [a, b, c, d]
        } else {
            [c, d, b, a]
        };
        let (frames, cycles) = (fields.u16()?, fields.u16()?);
        Ok((number != 0).then(|| PaletteEffect {
            palette: PaletteId::new(library, number),
            flags,
            speed: if speed == 0 { 30 } else { speed.min(30) },
            range: [first ^ 0x80, last ^ 0x80],
            frames: frames.max(1),
            cycles: cycles.max(1),
        }))
    }

    pub fn frame(
        &mut self,
        buffer: &[u8],
        before: &[u8],
        previous: &Frame,
        allowance: &mut Allowance,
    ) -> Result<Frame> {
        let main = Reader::new("a frame", buffer);
        let (script, span) = match self.version {
            _ if self.config.is_early => {
                (MemberId::new(MemberId::SCORE_SCRIPTS, buffer[0].into()), 0)
            }
            Version::D4 => (MemberId::new(1, main.at(16).u16()?), 0),
            Version::D5 => (member(&mut main.at(0))?, 0),
            Version::D6 => (member(&mut main.at(0))?, main.at(4).u32()?),
        };
        let mut frame = self.effects(buffer, previous)?;
        let scripts = self.scripts(script, span, allowance)?;
        if !scripts.is_empty() {
            frame.cells.push((
                0,
                Rc::new(Sprite {
                    scripts,
                    span,
                    ..Sprite::default()
                }),
            ));
        }
        let size = self.record_size();
        let records = buffer.chunks_exact(size).zip(before.chunks_exact(size));
        for (channel, (record, old)) in (1..).zip(records.skip(self.first_sprite())) {
            if record == old {
                let kept = previous.cells.binary_search_by_key(&channel, |cell| cell.0);
                frame
                    .cells
                    .extend(kept.ok().map(|index| previous.cells[index].clone()));
            } else if let Some(sprite) = self.sprite(record, allowance)? {
                allowance.take(size_of::<Sprite>())?;
                frame.cells.push((channel, Rc::new(sprite)));
            }
        }
        allowance.take(size_of_val(frame.cells.as_slice()))?;
        Ok(frame)
    }

    fn sprite(&mut self, bytes: &[u8], allowance: &mut Allowance) -> Result<Option<Sprite>> {
        let record = Reader::new("a sprite", bytes);
        let pick =
            |offsets: [usize; 7]| offsets.map(|offset| bytes.get(offset).copied().unwrap_or(0));
        let [kind, ink, fore, back, flags, blend, line] = pick(match self.version {
            Version::D4 => [1, 5, 2, 3, 18, 19, 4],
            Version::D5 => [0, 1, 10, 11, 20, 21, 22],
            Version::D6 => [0, 1, 2, 3, 20, 21, 22],
        });
        let (mut member, script, span, place) = match self.version {
            _ if self.config.is_early => (
                MemberId::new(1, record.at(6).u16()?),
                MemberId::new(MemberId::SCORE_SCRIPTS, bytes[0].into()),
                0,
                8,
            ),
            Version::D4 => (
                MemberId::new(1, record.at(6).u16()?),
                MemberId::new(1, record.at(16).u16()?),
                0,
                8,
            ),
            Version::D5 => (
                member(&mut record.at(2))?,
                member(&mut record.at(6))?,
                0,
                12,
            ),
            Version::D6 => (
                member(&mut record.at(4))?,
                MemberId::default(),
                record.at(8).u32()?,
                12,
            ),
        };
        if kind == 0 {
            return Ok(None);
        }
        if self.version == Version::D4
            && let Some((id, shape)) = drawn_shape(kind, line, member.number)
        {
            self.shapes.insert(id, shape);
            member = id;
        }
        self.buttons
            .extend((8..=10).contains(&kind).then_some(member));
        // Director 2 and 3 count colours from -128.
        let [fore, back] = [fore, back].map(|it| if self.config.is_early { it ^ 0x80 } else { it });
        let mut place = record.at(place);
        let (y, x, height, width) = (place.i16()?, place.i16()?, place.i16()?, place.i16()?);
        let Some(known_ink) = Ink::from_number((ink & 0x3F).into()) else {
            return damaged(format!("{} is no ink", ink & 0x3F));
        };
        let marks = self.marks.get(usize::from(script.number).wrapping_sub(1));
        let [moveable, editable] = marks
            .copied()
            .unwrap_or([flags & 0x80 != 0, flags & 0x40 != 0]);
        let blended = line & 0x10 != 0 || known_ink == Ink::Blend;
        Ok(Some(Sprite {
            member,
            loc: Point::new(x.into(), y.into()),
            width: width.max(0).into(),
            height: height.max(0).into(),
            ink: known_ink,
            blend: if blended && !self.config.is_early {
                ((u32::from(255 - blend) * 100 + 127) / 255) as u8
            } else {
                100
            },
            fore,
            back,
            stretch: ink & 0x80 != 0,
            trails: ink & 0x40 != 0,
            editable,
            moveable,
            scripts: self.scripts(script, span, allowance)?,
            span,
        }))
    }

    /// The behaviours of a span, or else the one script that the record itself names.
    fn scripts(
        &self,
        own: MemberId,
        span: u32,
        allowance: &mut Allowance,
    ) -> Result<Rc<[Attachment]>> {
        let entry = |index: usize| self.entries.get(index).copied().unwrap_or_default();
        let mut list = Reader::new(
            "a list of behaviours",
            if span == 0 {
                &[]
            } else {
                entry(span as usize + 1)
            },
        );
        let mut scripts = Vec::new();
        while list.remaining() > 0 {
            let (script, settings) = (member(&mut list)?, list.size()?);
            let settings = if settings == 0 { &[] } else { entry(settings) };
            allowance.take(size_of::<Attachment>() + settings.len())?;
            let settings = self
                .config
                .platform
                .decode(settings)
                .trim_end_matches('\0')
                .to_owned();
            scripts.push(Attachment { script, settings });
        }
        if scripts.is_empty() && own.number != 0 {
            scripts.push(Attachment {
                script: own,
                settings: String::new(),
            });
        }
        Ok(scripts.into())
    }
}

fn member(record: &mut Reader) -> Result<MemberId> {
    Ok(MemberId::new(record.u16()?, record.u16()?))
}

/// A sprite that is a shape by itself has a pattern in place of a member.
fn drawn_shape(kind: u8, line: u8, pattern: u16) -> Option<(MemberId, Shape)> {
    let shape = Shape {
        kind: match kind {
            2 | 12 => ShapeKind::Rect,
            3 | 13 => ShapeKind::RoundRect,
            4 | 14 => ShapeKind::Oval,
            5 | 15 => ShapeKind::FallingLine,
            6 => ShapeKind::RisingLine,
            _ => return None,
        },
        rect: Rect::default(),
        solid: pattern <= 1,
        filled: kind < 12,
        line: i32::from((line & 15).saturating_sub(1)),
    };
    let number = u16::from(kind) << 5 | u16::from(line & 15) << 1 | u16::from(shape.solid);
    Some((MemberId::new(MemberId::SCORE_SHAPES, number), shape))
}
