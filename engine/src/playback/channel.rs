//! A channel: the score's cell, and what Lingo has made of it.

use std::rc::Rc;

use super::MovieId;
use crate::geometry::{Point, Rect};
use crate::lingo::Object;
use crate::movie::{Content, Member, Sprite};

#[derive(Debug)]
pub struct Channel {
    /// What the score last put here.
    pub cell: Option<Rc<Sprite>>,
    /// What is on the stage.
    pub sprite: Sprite,
    /// Whether Lingo has taken the channel from the score.
    pub puppet: bool,
    /// Whether it has just been given back.
    pub released: bool,
    pub visible: bool,
    pub loc_z: i32,
    /// The sprite within whose rectangle its position stays; 0 for none.
    pub constraint: usize,
    pub behaviours: Vec<Rc<Object>>,
    /// The frames that its film loop has moved on.
    pub loop_steps: usize,
    /// Its movie cast member, and the file that was opened for it.
    pub guest: Option<(MovieId, String)>,
}

impl Channel {
    pub fn new(number: usize) -> Self {
        Self {
            cell: None,
            sprite: Sprite::default(),
            puppet: false,
            released: false,
            visible: true,
            loc_z: number as i32,
            constraint: 0,
            behaviours: Vec::new(),
            loop_steps: 0,
            guest: None,
        }
    }

    /// Whether the channel goes on with the sprite that it has, when the score has `next` for it.
    pub fn continues(&self, next: Option<&Rc<Sprite>>) -> bool {
        match (&self.cell, next) {
            _ if self.puppet => true,
            (Some(cell), Some(next)) => {
                cell.span == next.span
                    && cell.scripts == next.scripts
                    && (cell.span != 0 || cell.member == next.member)
            }
            (cell, next) => cell.is_none() && next.is_none(),
        }
    }

    /// Takes the score's cell. With `keep_changes`, what Lingo or a drag has set stays.
    pub fn sync(&mut self, next: Option<&Rc<Sprite>>, keep_changes: bool) {
        if self.puppet || self.cell.is_none() && next.is_none() && keep_changes && !self.released {
            return;
        }
        let mut sprite = next.map(|next| Sprite::clone(next)).unwrap_or_default();
        if let Some(cell) = self
            .cell
            .as_ref()
            .filter(|_| keep_changes && !self.released)
        {
            macro_rules! keep {
                ($($field:ident),*) => {$(
                    if self.sprite.$field != cell.$field {
                        sprite.$field = self.sprite.$field;
                    }
                )*};
            }
            keep!(
                member, loc, width, height, ink, blend, fore, back, stretch, trails, editable,
                moveable
            );
        }
        if sprite.member != self.sprite.member {
            self.loop_steps = 0;
        }
        (self.cell, self.sprite, self.released) = (next.cloned(), sprite, false);
    }
}

/// The rectangle of a sprite on its stage. Only shapes and stretched sprites take their size from the score.
pub fn bounds(sprite: &Sprite, member: Option<&Member>) -> Rect {
    let own = match member {
        Some(
            member @ Member {
                content: Content::Text(_),
                ..
            },
        ) => member.bounds(),
        None
        | Some(Member {
            content: Content::Shape(_),
            ..
        }) => Rect::sized(sprite.width, sprite.height),
        Some(member) if sprite.stretch => {
            let own = member.bounds();
            let anchor = own.map_point(Point::default(), Rect::sized(sprite.width, sprite.height));
            Rect::at(
                Point::new(-anchor.x, -anchor.y),
                sprite.width,
                sprite.height,
            )
        }
        Some(member) => member.bounds(),
    };
    Rect::at(
        Point::new(sprite.loc.x + own.left, sprite.loc.y + own.top),
        own.width(),
        own.height(),
    )
}
