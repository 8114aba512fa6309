//! What is on the stage, as a flat list for the compositor.

use std::ops::Deref;
use std::rc::Rc;

use super::channel::bounds;
use super::{MovieId, Player, STAGE};
use crate::geometry::Rect;
use crate::limits;
use crate::lingo::{Flow, Stop, fail};
use crate::movie::{
    Bitmap, Content, Ink, Member, MemberId, Palette, Pixels, Shape, ShapeKind, Sprite, TextBox,
    Transition,
};

/// Equal scenes give equal pictures.
#[derive(Debug, Clone, PartialEq)]
pub struct Scene {
    /// Counts the movies that the stage has had. Trails do not outlast one.
    pub movie: u64,
    pub size: Rect,
    pub colour: u8,
    pub palette: Palette,
    /// Whether its pixels are colours, not indices.
    pub is_deep: bool,
    /// The transition that is bringing it in, with the step that it is at and the number of steps.
    pub transition: Option<(Transition, u32, u32)>,
    /// From back to front.
    pub items: Vec<Item>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Item {
    pub look: Look,
    pub rect: Rect,
    /// Nothing is drawn outside this, which lies inside the stage.
    pub clip: Rect,
    pub ink: Ink,
    pub blend: u8,
    pub fore: u8,
    pub back: u8,
    pub trails: bool,
    /// A bitmap's own, on a deep stage.
    pub palette: Option<Box<Palette>>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Look {
    /// With the mask that its ink needs.
    Bitmap(Shared<Bitmap>, Option<Shared<Bitmap>>),
    Text(Shared<TextBox>),
    Shape(Shape),
}

/// Content that never changes, and so is compared by its address.
#[derive(Debug)]
pub struct Shared<T>(pub Rc<T>);

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> PartialEq for Shared<T> {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl<T> Deref for Shared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

/// How a movie's or a film loop's own coordinates lie on the stage.
#[derive(Debug, Clone, Copy)]
struct View {
    movie: MovieId,
    from: Rect,
    onto: Rect,
    clip: Rect,
    depth: usize,
}

impl Player<'_> {
    /// Updates the stage. Guests do not draw: their sprites are fetched when the stage is.
    pub(super) fn draw(&mut self) -> Flow<()> {
        if self.current != STAGE {
            return Ok(());
        }
        let mut scene = self.blank_scene()?;
        let stage = View {
            movie: STAGE,
            from: scene.size,
            onto: scene.size,
            clip: scene.size,
            depth: 0,
        };
        self.add_movie(stage, &mut scene.items)?;
        for movie in self.visible_windows().collect::<Vec<_>>() {
            let (title, rect) = (&self.movies[movie].title, self.movies[movie].placement);
            let clip = rect.intersection(scene.size);
            let look = Look::Shape(Shape {
                kind: ShapeKind::Rect,
                rect,
                solid: true,
                filled: true,
                line: 0,
            });
            let fore = title.config.stage_colour;
            scene.items.push(Item {
                look,
                rect,
                clip,
                ink: Ink::Copy,
                blend: 100,
                fore,
                back: 0,
                trails: false,
                palette: None,
            });
            let from = Rect::sized(rect.width(), rect.height());
            self.add_movie(
                View {
                    movie,
                    from,
                    onto: rect,
                    clip,
                    depth: 0,
                },
                &mut scene.items,
            )?;
        }
        self.shown = true;
        self.start_puppet_sounds()?;
        self.present(scene)?;
        self.tell_state().map_err(Stop::Output)?;
        self.keep_time(true)
    }

    pub(super) fn show_blank_stage(&mut self) -> Flow<()> {
        let scene = self.blank_scene()?;
        self.present(scene)
    }

    fn blank_scene(&mut self) -> Flow<Scene> {
        let palette = self.palette()?;
        let title = &self.movies[STAGE].title;
        Ok(Scene {
            movie: self.movies[STAGE].loads,
            size: title.size(),
            colour: title.config.stage_colour,
            palette,
            is_deep: title.config.depth > 8,
            transition: None,
            items: Vec::new(),
        })
    }

    pub(super) fn warn_of_flaw(&mut self, id: MemberId, member: &Member) -> Flow<()> {
        member.flaw.as_ref().map_or(Ok(()), |flaw| {
            self.warn(format!("member {} {flaw}", id.number))
        })
    }

    /// The visible channels that hold something: by locZ, and then by number.
    pub(super) fn drawing_order(&self, movie: MovieId) -> Vec<usize> {
        let channels = &self.movies[movie].channels;
        let shows = |&number: &usize| {
            channels[number].visible && channels[number].sprite.member.number != 0
        };
        let mut order: Vec<_> = (1..channels.len()).filter(shows).collect();
        order.sort_by_key(|&number| channels[number].loc_z);
        order
    }

    fn add_movie(&mut self, view: View, items: &mut Vec<Item>) -> Flow<()> {
        for number in self.drawing_order(view.movie) {
            let channel = &self.movies[view.movie].channels[number];
            match channel.guest {
                Some((movie, _)) => {
                    let onto = view.from.map(self.rect_in(view.movie, number), view.onto);
                    let (from, clip) = (
                        self.movies[movie].title.size(),
                        view.clip.intersection(onto),
                    );
                    self.add_movie(
                        View {
                            movie,
                            from,
                            onto,
                            clip,
                            depth: view.depth + 1,
                        },
                        items,
                    )?;
                }
                None => {
                    let mut sprite = channel.sprite.clone();
                    if self.is_hilited(view.movie, number) {
                        sprite.ink = Ink::NotCopy;
                    }
                    self.add_sprite(view, &sprite, channel.loop_steps, items)?
                }
            }
        }
        Ok(())
    }

    fn add_sprite(
        &mut self,
        view: View,
        sprite: &Sprite,
        loop_steps: usize,
        items: &mut Vec<Item>,
    ) -> Flow<()> {
        if items.len() == limits::SCENE_SPRITES || view.depth > limits::SPRITE_NESTING {
            return fail(format!(
                "the stage has over {} sprites, or film loops nested over {} deep",
                limits::SCENE_SPRITES,
                limits::SPRITE_NESTING
            ));
        }
        self.vm.spend(1)?;
        let Some(member) = self.member_in(view.movie, sprite.member).cloned() else {
            return Ok(());
        };
        let mut rect = view.from.map(bounds(sprite, Some(&member)), view.onto);
        let number = sprite.member.number;
        self.warn_of_flaw(sprite.member, &member)?;
        let look = match &member.content {
            Content::Bitmap(bitmap) if matches!(bitmap.pixels, Pixels::Linked) => {
                return fail(format!(
                    "member {number} is linked to {}, which is missing or not a BMP or PICT file",
                    member.file
                ));
            }
            Content::Bitmap(bitmap) => {
                Look::Bitmap(Shared(bitmap.clone()), self.mask(view.movie, sprite))
            }
            Content::Text(text) => {
                rect = Rect::at(rect.corner(), text.outer().width(), text.outer().height());
                self.vm.spend(text.text.len() / 16)?;
                Look::Text(Shared(text.clone()))
            }
            Content::Shape(shape) => Look::Shape(*shape),
            Content::FilmLoop(reel, score) => {
                let last = score.frames.len().saturating_sub(1);
                let index = if reel.looping {
                    loop_steps % (last + 1)
                } else {
                    loop_steps.min(last)
                };
                let inner = View {
                    from: reel.rect,
                    onto: rect,
                    depth: view.depth + 1,
                    ..view
                };
                let mut cells = score
                    .frames
                    .get(index)
                    .into_iter()
                    .flat_map(|frame| &frame.cells);
                return cells
                    .try_for_each(|(_, cell)| self.add_sprite(inner, cell, loop_steps, items));
            }
            Content::Other(kind) if member.flaw.is_none() => {
                return self.warn(format!(
                    "member {number} is of kind {kind}, which is not drawn"
                ));
            }
            _ => return Ok(()),
        };
        let palette = match &look {
            Look::Bitmap(bitmap, _) if self.movies[STAGE].title.config.depth > 8 => bitmap
                .palette
                .and_then(|id| self.palette_in(view.movie, id))
                .map(Box::new),
            _ => None,
        };
        self.vm.spend(rect.intersection(view.clip).area() / 512)?;
        let Sprite {
            ink,
            blend,
            fore,
            back,
            trails,
            ..
        } = *sprite;
        // Real scores hold white on white for fields that keep their own colours.
        let (fore, back) = if matches!(look, Look::Text(_)) && fore == back {
            (255, 0)
        } else {
            (fore, back)
        };
        items.push(Item {
            look,
            rect,
            clip: view.clip,
            ink,
            blend,
            fore,
            back,
            trails,
            palette,
        });
        Ok(())
    }

    /// Mask ink draws through the next member of the cast.
    fn mask(&self, movie: MovieId, sprite: &Sprite) -> Option<Shared<Bitmap>> {
        let next = MemberId {
            number: sprite.member.number.checked_add(1)?,
            ..sprite.member
        };
        match &self.member_in(movie, next)?.content {
            Content::Bitmap(mask) if sprite.ink == Ink::Mask => Some(Shared(mask.clone())),
            _ => None,
        }
    }
}
