//! The compositor: a [`Scene`] becomes palette indices. Colours matter to it only where an ink does
//! arithmetic, and its result is an index again.

mod ink;
mod nearest;
mod source;

use std::cell::OnceCell;

use crate::geometry::{Point, Rect};
use crate::movie::Palette;
use crate::playback::{Item, Scene};
use ink::Painter;
use nearest::InverseTable;
use source::Source;

/// A drawn stage.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Picture {
    pub size: Rect,
    pub indices: Vec<u8>,
    pub palette: Palette,
}

/// A palette, with the way back from a colour to an index.
#[derive(Debug)]
struct Colours {
    palette: Palette,
    /// Few movies need it.
    inverse: OnceCell<InverseTable>,
}

impl Colours {
    fn of(&self, index: u8) -> [u8; 3] {
        self.palette.colours()[usize::from(index)]
    }

    fn nearest(&self, colour: [u8; 3]) -> u8 {
        self.inverse
            .get_or_init(|| InverseTable::new(&self.palette))
            .index(colour)
    }
}

/// Keeps the last scene, and draws it only when its picture is asked for.
#[derive(Debug)]
pub struct Compositor {
    scene: Scene,
    colours: Colours,
    /// What sprites with trails have left on the stage.
    trails: Option<Vec<u8>>,
    drawn: bool,
}

impl Compositor {
    pub fn new(scene: Scene) -> Self {
        let colours = Colours {
            palette: scene.palette.clone(),
            inverse: OnceCell::new(),
        };
        Self {
            scene,
            colours,
            trails: None,
            drawn: false,
        }
    }

    pub fn show(&mut self, scene: Scene) {
        if scene == self.scene {
            return;
        }
        // A trail is left when its sprite moves on.
        for item in self
            .scene
            .items
            .iter()
            .filter(|item| item.trails && !scene.items.contains(item))
        {
            let trails = self
                .trails
                .get_or_insert_with(|| vec![self.scene.colour; self.scene.size.area()]);
            draw(item, trails, self.scene.size, &self.colours);
        }
        if (scene.movie, scene.size, scene.colour)
            != (self.scene.movie, self.scene.size, self.scene.colour)
        {
            self.trails = None;
        }
        if scene.palette != self.colours.palette {
            self.colours = Colours {
                palette: scene.palette.clone(),
                inverse: OnceCell::new(),
            };
        }
        (self.scene, self.drawn) = (scene, false);
    }

    /// The stage, unless it is as it was at the last call.
    pub fn changed_picture(&mut self) -> Option<Picture> {
        if std::mem::replace(&mut self.drawn, true) {
            return None;
        }
        let Scene {
            size,
            colour,
            palette,
            items,
            ..
        } = &self.scene;
        let mut indices = self
            .trails
            .clone()
            .unwrap_or_else(|| vec![*colour; size.area()]);
        for item in items {
            draw(item, &mut indices, *size, &self.colours);
        }
        Some(Picture {
            size: *size,
            indices,
            palette: palette.clone(),
        })
    }
}

fn draw(item: &Item, stage: &mut [u8], size: Rect, colours: &Colours) {
    if item.rect.is_empty() {
        return;
    }
    let source = Source::new(item, colours);
    let area = source.extent().intersection(item.clip).intersection(size);
    if area.is_empty() {
        return;
    }
    let painter = Painter::new(item, source.kind(), colours);
    let flat = source.flat().and_then(|index| painter.opaque(index));
    let mut pixels = vec![None; area.width() as usize];
    for y in area.top..area.bottom {
        let row = &mut stage[(y * size.width() + area.left) as usize..][..pixels.len()];
        if let Some(index) = flat {
            row.fill(index);
        } else {
            source.read_row(Point::new(area.left, y), &mut pixels);
            painter.paint(&pixels, row);
        }
    }
}
