//! The 18 inks, as Director 4 for Windows draws them on an 8-bit stage. A deeper stage gets the same rules.

use super::pixel::{Colours, Pixel};
use super::source::Kind;
use crate::movie::Ink;
use crate::playback::Item;

/// One sprite's ink, colours and blend.
pub struct Painter<'a, P> {
    ink: Ink,
    kind: Kind,
    fore: P,
    back: P,
    /// Whether the source is drawn as it is, not as a stencil for the sprite's two colours.
    plain: bool,
    /// The sprite's share of the result, out of 256.
    weight: u32,
    colours: &'a Colours,
}

impl<'a, P: Pixel> Painter<'a, P> {
    pub fn new(item: &Item, kind: Kind, colours: &'a Colours) -> Self {
        let Item {
            ink,
            fore,
            back,
            blend,
            ..
        } = *item;
        let arithmetic = matches!(
            ink,
            Ink::Add
                | Ink::AddPin
                | Ink::Subtract
                | Ink::SubtractPin
                | Ink::Lightest
                | Ink::Darkest
        );
        let weight = if arithmetic {
            256
        } else {
            u32::from(blend) * 256 / 100
        };
        Self {
            ink,
            kind,
            fore: P::of_index(fore, &colours.palette),
            back: P::of_index(back, &colours.palette),
            plain: kind == Kind::Colour && (fore, back) == (255, 0),
            weight,
            colours,
        }
    }

    /// What a source pixel becomes, if the stage under it does not matter.
    pub fn opaque(&self, source: P) -> Option<P> {
        (matches!(self.ink, Ink::Copy | Ink::Matte)
            && self.weight == 256
            && (self.kind == Kind::Drawn || self.plain))
            .then(|| self.inked(source, P::WHITE))
    }

    pub fn paint(&self, sources: &[Option<P>], row: &mut [P]) {
        let copies = self.plain && self.opaque(P::WHITE).is_some();
        // Neighbours are mostly alike, so the last result is kept.
        let (mut last_source, mut last_stage, mut result) =
            (P::WHITE, P::WHITE, self.pixel(P::WHITE, P::WHITE));
        for (source, stage) in sources.iter().zip(row) {
            let Some(source) = *source else { continue };
            if copies {
                *stage = source;
                continue;
            }
            if source != last_source || *stage != last_stage {
                (last_source, last_stage, result) = (source, *stage, self.pixel(source, *stage));
            }
            *stage = result;
        }
    }

    fn pixel(&self, source: P, stage: P) -> P {
        let inked = self.inked(source, stage);
        if self.weight == 256 {
            return inked;
        }
        if self.weight == 0 || inked == stage && self.ink != Ink::Blend {
            return stage;
        }
        let mix = |own: u8, under: u8| {
            ((u32::from(own) * self.weight + u32::from(under) * (256 - self.weight)) >> 8) as u8
        };
        self.combine(inked, stage, mix)
    }

    fn inked(&self, source: P, stage: P) -> P {
        let (fore, back) = (self.fore, self.back);
        // Under sprite colours, a bitmap's pixels that are neither white nor black are mostly left out.
        let stencil = |white: P, black: P, other: P| match source {
            _ if source == P::WHITE => white,
            _ if source == P::BLACK => black,
            _ if self.kind == Kind::Drawn => source,
            _ => other,
        };
        let colour = if self.kind == Kind::Drawn {
            stencil(back, fore, source)
        } else {
            source
        };
        match self.ink {
            Ink::Copy | Ink::Matte if self.plain => source,
            Ink::Transparent if self.plain => source | stage,
            Ink::Ghost if self.plain => stage & !source,
            Ink::NotCopy if self.plain => P::of_colour(
                source.colour(self.colours).map(|channel| !channel),
                self.colours,
            ),
            Ink::NotTransparent if self.plain => stage | !source,
            Ink::NotGhost if self.plain => stage & source,
            Ink::Copy | Ink::Matte => stencil(back, fore, stage),
            Ink::Transparent => stencil(stage, fore, stage),
            Ink::Ghost => stencil(stage, back, stage),
            Ink::NotCopy => stencil(fore, back, source),
            Ink::NotTransparent => stencil(fore, stage, stage),
            Ink::NotGhost => stencil(back, stage, stage),
            Ink::Reverse => stage ^ source,
            Ink::NotReverse => stage ^ !source,
            Ink::Mask if self.kind == Kind::Drawn => colour,
            Ink::Mask => source ^ back,
            Ink::BackgroundTransparent if self.kind != Kind::Colour => stencil(stage, fore, source),
            Ink::BackgroundTransparent if source == back => stage,
            Ink::BackgroundTransparent | Ink::Blend => colour,
            Ink::AddPin => self.combine(colour, stage, u8::saturating_add),
            Ink::Add => self.combine(colour, stage, u8::wrapping_add),
            Ink::SubtractPin => self.combine(colour, stage, |own, under| under.saturating_sub(own)),
            Ink::Subtract => self.combine(colour, stage, |own, under| under.wrapping_sub(own)),
            Ink::Lightest => self.combine(colour, stage, u8::max),
            Ink::Darkest => self.combine(colour, stage, u8::min),
        }
    }

    fn combine(&self, source: P, stage: P, channel: impl Fn(u8, u8) -> u8) -> P {
        let (own, under) = (source.colour(self.colours), stage.colour(self.colours));
        P::of_colour(
            std::array::from_fn(|index| channel(own[index], under[index])),
            self.colours,
        )
    }
}
