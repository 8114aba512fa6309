//! The compositor: a [`Scene`] becomes pixels. On an 8-bit stage they are palette indices: colours
//! matter there only where an ink does arithmetic, and its result is an index again.

mod ink;
mod nearest;
mod pixel;
mod source;
mod transition;

use std::borrow::Cow;

use crate::geometry::{Point, Rect};
use crate::movie::Palette;
use crate::playback::{Item, Scene};
use ink::Painter;
use pixel::{Colours, Pixel, Rgb};
use source::Source;
use transition::Passage;

/// A drawn stage.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Picture {
    pub size: Rect,
    pub pixels: Pixels,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Pixels {
    Indexed(Vec<u8>, Box<Palette>),
    Direct(Vec<Rgb>),
}

impl Picture {
    pub fn colours(&self) -> Cow<'_, [Rgb]> {
        match &self.pixels {
            Pixels::Indexed(indices, palette) => indices
                .iter()
                .map(|&it| palette.colours()[usize::from(it)])
                .collect(),
            Pixels::Direct(colours) => colours.into(),
        }
    }
}

/// Keeps the last scene, and draws it only when its picture is asked for.
#[derive(Debug)]
pub struct Compositor {
    scene: Scene,
    colours: Colours,
    /// What sprites with trails have left on an 8-bit stage, and on a deeper one.
    trails: (Option<Vec<u8>>, Option<Vec<u32>>),
    /// While a transition runs.
    passage: Option<Passage>,
    drawn: bool,
}

impl Compositor {
    pub fn new(scene: Scene) -> Self {
        Self {
            colours: Colours::new(scene.palette.clone()),
            scene,
            trails: (None, None),
            passage: None,
            drawn: false,
        }
    }

    pub fn show(&mut self, scene: Scene) {
        if scene == self.scene {
            return;
        }
        let starting = scene
            .transition
            .filter(|_| self.passage.is_none() && scene.size == self.scene.size);
        let old =
            starting.map(|(transition, ..)| (self.stage().colours().into_owned(), transition));
        // A trail is left when its sprite moves on.
        for item in self
            .scene
            .items
            .iter()
            .filter(|item| item.trails && !scene.items.contains(item))
        {
            match self.scene.is_deep {
                false => draw(
                    item,
                    self.trails.0.get_or_insert_with(|| blank(&self.scene)),
                    self.scene.size,
                    &self.colours,
                ),
                true => draw(
                    item,
                    self.trails.1.get_or_insert_with(|| blank(&self.scene)),
                    self.scene.size,
                    &self.colours,
                ),
            }
        }
        if (scene.movie, scene.size, scene.colour)
            != (self.scene.movie, self.scene.size, self.scene.colour)
        {
            self.trails = (None, None);
        }
        if scene.palette != self.colours.palette {
            self.colours = Colours::new(scene.palette.clone());
        }
        self.passage.take_if(|_| scene.transition.is_none());
        (self.scene, self.drawn) = (scene, false);
        if let Some((old, transition)) = old {
            let new = self.stage().colours().into_owned();
            self.passage = Some(Passage::new(
                self.scene.size,
                old,
                new,
                transition.changed_area,
            ));
        }
    }

    /// The stage, unless it is as it was at the last call.
    pub fn changed_picture(&mut self) -> Option<Picture> {
        if std::mem::replace(&mut self.drawn, true) {
            return None;
        }
        Some(match self.passage.as_ref().zip(self.scene.transition) {
            Some((passage, (transition, step, steps))) => Picture {
                size: self.scene.size,
                pixels: Pixels::Direct(passage.picture(transition, step, steps)),
            },
            None => self.stage(),
        })
    }

    fn stage(&self) -> Picture {
        let pixels = match self.scene.is_deep {
            false => Pixels::Indexed(self.over(&self.trails.0), self.scene.palette.clone().into()),
            true => Pixels::Direct(
                self.over(&self.trails.1)
                    .into_iter()
                    .map(|it| it.colour(&self.colours))
                    .collect(),
            ),
        };
        Picture {
            size: self.scene.size,
            pixels,
        }
    }

    fn over<P: Pixel>(&self, trails: &Option<Vec<P>>) -> Vec<P> {
        let mut stage = trails.clone().unwrap_or_else(|| blank(&self.scene));
        for item in &self.scene.items {
            draw(item, &mut stage, self.scene.size, &self.colours);
        }
        stage
    }
}

fn blank<P: Pixel>(scene: &Scene) -> Vec<P> {
    vec![P::of_index(scene.colour, &scene.palette); scene.size.area()]
}

fn draw<P: Pixel>(item: &Item, stage: &mut [P], size: Rect, colours: &Colours) {
    if item.rect.is_empty() {
        return;
    }
    let source = Source::new(item, colours);
    let area = source.extent().intersection(item.clip).intersection(size);
    if area.is_empty() {
        return;
    }
    let painter = Painter::new(item, source.kind(), colours);
    let flat = source.flat().and_then(|pixel| painter.opaque(pixel));
    let mut pixels = vec![None; area.width() as usize];
    for y in area.top..area.bottom {
        let row = &mut stage[(y * size.width() + area.left) as usize..][..pixels.len()];
        if let Some(pixel) = flat {
            row.fill(pixel);
        } else {
            source.read_row(Point::new(area.left, y), &mut pixels);
            painter.paint(&pixels, row);
        }
    }
}
