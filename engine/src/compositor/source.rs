//! A sprite's own pixels, before its ink: bitmaps, shapes and text.

use super::pixel::{Colours, Pixel};
use crate::geometry::{Point, Rect};
use crate::movie::{Bitmap, Ink, Pixels, Shape, ShapeKind, TextBox};
use crate::playback::{Item, Look};

/// What the pixels of a source stand for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A 1-bit bitmap.
    Mono,
    /// A deeper bitmap.
    Colour,
    /// A shape or text: black is the sprite's foreground, white its background, and the rest themselves.
    Drawn,
}

pub struct Source<'a, P> {
    item: &'a Item,
    colours: &'a Colours,
    /// Text is drawn beforehand, for the part of its box that is on the stage.
    text: Option<Canvas<P>>,
    /// What each index of a bitmap is on this stage.
    table: Vec<P>,
}

impl<'a, P: Pixel> Source<'a, P> {
    pub fn new(item: &'a Item, colours: &'a Colours) -> Self {
        let text = match &item.look {
            Look::Text(text) => Some(draw_text(text, item, colours)),
            _ => None,
        };
        let palette = item.palette.as_deref().unwrap_or(&colours.palette);
        let table = match &item.look {
            Look::Bitmap(bitmap, _) if bitmap.depth == 1 => {
                [vec![P::WHITE], vec![P::BLACK; 255]].concat()
            }
            Look::Bitmap(..) => (0..=255).map(|index| P::of_index(index, palette)).collect(),
            _ => Vec::new(),
        };
        Self {
            item,
            colours,
            text,
            table,
        }
    }

    pub fn kind(&self) -> Kind {
        match &self.item.look {
            Look::Bitmap(bitmap, _) if bitmap.depth == 1 => Kind::Mono,
            Look::Bitmap(..) => Kind::Colour,
            Look::Text(_) | Look::Shape(_) => Kind::Drawn,
        }
    }

    /// The part of the stage that it may touch. A mask decides that, even where it is wider than its bitmap.
    pub fn extent(&self) -> Rect {
        match &self.item.look {
            Look::Bitmap(bitmap, Some(mask)) => {
                bitmap.rect().map(mask_rect(bitmap, mask), self.item.rect)
            }
            _ => self.item.rect,
        }
    }

    /// Its pixel, if it is the same all over.
    pub fn flat(&self) -> Option<P> {
        matches!(
            self.item.look,
            Look::Shape(Shape {
                kind: ShapeKind::Rect,
                filled: true,
                solid: true,
                ..
            })
        )
        .then_some(P::BLACK)
    }

    /// The pixels from `start` to the right; `None` where the sprite does not cover the stage.
    pub fn read_row(&self, start: Point, pixels: &mut [Option<P>]) {
        let points = (start.x..).map(|x| Point::new(x, start.y));
        match (&self.item.look, &self.text) {
            (Look::Bitmap(bitmap, mask), _) => {
                self.bitmap_row(bitmap, mask.as_deref(), start, pixels)
            }
            (Look::Shape(shape), _) => {
                pixels
                    .iter_mut()
                    .zip(points)
                    .for_each(|(pixel, point)| *pixel = shape_pixel(shape, self.item.rect, point));
            }
            (Look::Text(_), Some(canvas)) => {
                pixels.copy_from_slice(&canvas.pixels[canvas.offset(start)..][..pixels.len()]);
            }
            (Look::Text(_), None) => pixels.fill(None),
        }
    }

    fn bitmap_row(
        &self,
        bitmap: &Bitmap,
        mask: Option<&Bitmap>,
        start: Point,
        pixels: &mut [Option<P>],
    ) {
        let rect = self.item.rect;
        let matte = is_matted(self.item.ink, bitmap).then(|| bitmap.matte());
        let index = |offset: usize| match &bitmap.pixels {
            _ if matte.is_some_and(|solid| !solid[offset]) => None,
            Pixels::Indexed(indices) => Some(self.table[usize::from(indices[offset])]),
            Pixels::Direct(colours) => Some(P::of_colour(colours[offset], self.colours)),
            Pixels::Linked => None,
        };
        if mask.is_none()
            && rect.width() == bitmap.width
            && let Some(first) = bitmap.offset(rect.map_point(start, bitmap.rect()))
        {
            for (pixel, offset) in pixels.iter_mut().zip(first..) {
                *pixel = index(offset);
            }
            return;
        }
        for (pixel, x) in pixels.iter_mut().zip(start.x..) {
            let own = rect.map_point(Point::new(x, start.y), bitmap.rect());
            let masked_out = mask.is_some_and(|mask| {
                let corner = mask_rect(bitmap, mask).corner();
                mask.offset(Point::new(own.x - corner.x, own.y - corner.y))
                    .is_none_or(|offset| mask.is_white(offset))
            });
            *pixel = if masked_out {
                None
            } else {
                bitmap.offset(own).map_or(Some(P::WHITE), index)
            };
        }
    }
}

/// A mask lies so that the two registration points meet.
fn mask_rect(bitmap: &Bitmap, mask: &Bitmap) -> Rect {
    let corner = Point::new(
        bitmap.anchor.x - mask.anchor.x,
        bitmap.anchor.y - mask.anchor.y,
    );
    Rect::at(corner, mask.width, mask.height)
}

/// Bitmaps deeper than 1 bit also lose their outer white under the "not" and the arithmetic inks.
fn is_matted(ink: Ink, bitmap: &Bitmap) -> bool {
    match ink {
        Ink::Matte => true,
        Ink::Copy
        | Ink::Transparent
        | Ink::Reverse
        | Ink::Ghost
        | Ink::Mask
        | Ink::BackgroundTransparent => false,
        _ => bitmap.depth > 1,
    }
}

fn shape_pixel<P: Pixel>(shape: &Shape, rect: Rect, point: Point) -> Option<P> {
    let inset = |by: i32| Rect {
        left: rect.left + by,
        top: rect.top + by,
        right: rect.right - by,
        bottom: rect.bottom - by,
    };
    let holds = |rect: Rect| match shape.kind {
        ShapeKind::Rect => rect.contains(point),
        ShapeKind::RoundRect => in_rounded(rect, point, 24, 24),
        _ => in_rounded(rect, point, rect.width(), rect.height()),
    };
    match shape.kind {
        ShapeKind::FallingLine | ShapeKind::RisingLine => {
            on_line(shape, rect, point).then_some(P::BLACK)
        }
        _ if !holds(rect) => None,
        _ if !holds(inset(shape.line)) => Some(P::BLACK),
        // A chequer stands in for every pattern but the solid one.
        _ => shape
            .filled
            .then_some(if shape.solid || (point.x + point.y) % 2 == 0 {
                P::BLACK
            } else {
                P::WHITE
            }),
    }
}

/// Whether a pixel's centre is in a rectangle whose corners are quarters of an oval of this size.
fn in_rounded(rect: Rect, point: Point, width: i32, height: i32) -> bool {
    let (width, height) = (width.min(rect.width()), height.min(rect.height()));
    // In half pixels, how far it lies beyond the straight part.
    let beyond = |at: i32, low: i32, high: i32, oval: i32| {
        i128::from(((2 * at + 1 - low - high).abs() - (high - low - oval)).max(0))
    };
    let (x, y) = (
        beyond(point.x, rect.left, rect.right, width),
        beyond(point.y, rect.top, rect.bottom, height),
    );
    let (width, height) = (i128::from(width), i128::from(height));
    rect.contains(point) && (x * height).pow(2) + (y * width).pow(2) <= (width * height).pow(2)
}

/// A square pen drawn from corner to corner.
fn on_line(shape: &Shape, rect: Rect, point: Point) -> bool {
    let pen = i64::from(shape.line.max(1));
    let x = i64::from(point.x - rect.left);
    let y = i64::from(if shape.kind == ShapeKind::RisingLine {
        rect.bottom - 1 - point.y
    } else {
        point.y - rect.top
    });
    let (run, rise) = (
        (i64::from(rect.width()) - pen).max(0),
        (i64::from(rect.height()) - pen).max(0),
    );
    let aside = ((2 * x + 1 - pen) * rise - (2 * y + 1 - pen) * run).abs();
    aside <= (pen - 1) * (run + rise) + run.max(rise)
}

/// Pixels for a part of the stage.
struct Canvas<P> {
    area: Rect,
    pixels: Vec<Option<P>>,
}

impl<P: Pixel> Canvas<P> {
    fn offset(&self, point: Point) -> usize {
        ((point.y - self.area.top) * self.area.width() + point.x - self.area.left) as usize
    }

    fn fill(&mut self, rect: Rect, index: Option<P>) {
        let rect = rect.intersection(self.area);
        for y in (rect.top..rect.bottom).filter(|_| !rect.is_empty()) {
            let start = self.offset(Point::new(rect.left, y));
            self.pixels[start..][..rect.width() as usize].fill(index);
        }
    }
}

fn draw_text<P: Pixel>(text: &TextBox, item: &Item, colours: &Colours) -> Canvas<P> {
    let area = item.rect.intersection(item.clip);
    let mut canvas = Canvas {
        area,
        pixels: vec![None; area.area()],
    };
    let index = |colour: [u8; 3]| match colour {
        [0, 0, 0] => P::BLACK,
        [255, 255, 255] => P::WHITE,
        _ => P::of_colour(colour, colours),
    };
    let lit = text.button && text.hilite;
    let paper = if lit {
        P::BLACK
    } else if item.ink == Ink::BackgroundTransparent {
        P::WHITE
    } else {
        index(text.background)
    };
    let Rect {
        left,
        top,
        right,
        bottom,
    } = item.rect;
    let frame = Rect {
        right: right - text.shadow,
        bottom: bottom - text.shadow,
        ..item.rect
    };
    let border = text.border;
    let inside = Rect {
        left: left + border,
        top: top + border,
        right: frame.right - border,
        bottom: frame.bottom - border,
    };
    canvas.fill(
        Rect {
            left: left + text.shadow,
            top: top + text.shadow,
            right,
            bottom,
        },
        Some(P::BLACK),
    );
    canvas.fill(frame, Some(P::BLACK));
    canvas.fill(inside, Some(paper));
    if text.button {
        for (x, y) in [
            (left, top),
            (frame.right - 1, top),
            (left, frame.bottom - 1),
            (frame.right - 1, frame.bottom - 1),
        ] {
            canvas.fill(Rect::at(Point::new(x, y), 1, 1), None);
        }
    }

    let (origin, visible) = (
        Point::new(left + text.origin().x, top + text.origin().y),
        inside.intersection(area),
    );
    for line in text
        .lines()
        .iter()
        .take_while(|line| line.baseline < visible.bottom - origin.y + 128)
    {
        let (mut pen, baseline) = (origin.x + line.left, origin.y + line.baseline);
        for position in line.characters.clone() {
            let (style, character) = (text.style(position), text.text[position]);
            let colour = if lit {
                P::WHITE
            } else {
                text.fore.map_or_else(
                    || index(style.colour),
                    |fore| P::of_index(fore, &colours.palette),
                )
            };
            let mut dot = |x: i32, y: i32| {
                let point = Point::new(pen + x, baseline + y);
                if visible.contains(point) {
                    let offset = canvas.offset(point);
                    canvas.pixels[offset] = Some(colour);
                }
            };
            for &(x, y) in &style.font().glyph(character).dots {
                let x = if style.italic { x - y / 3 } else { x };
                (x..=x + i32::from(style.bold)).for_each(|x| dot(x, y));
            }
            (0..style.advance(character))
                .filter(|_| style.underline)
                .for_each(|x| dot(x, 1));
            pen += style.advance(character);
        }
    }
    canvas
}
