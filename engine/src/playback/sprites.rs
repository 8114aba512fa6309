//! The properties of sprites.

use super::channel::bounds;
use super::{MovieId, Player};
use crate::geometry::{Point, Rect, coordinate};
use crate::lingo::{Flow, Handle, Value, fail};
use crate::movie::{Content, Ink, MemberId, Score};

impl Player<'_> {
    /// Checks a sprite's number.
    pub(super) fn channel(&self, number: i32) -> Flow<usize> {
        let channels = Score::channels(self.rules().max(self.movie().title.config.version));
        match usize::try_from(number) {
            Ok(channel) if channel <= channels => Ok(channel),
            _ => fail(format!(
                "there is no sprite {number}: the channels are 1 to {channels}"
            )),
        }
    }

    pub(super) fn rect_in(&self, movie: MovieId, channel: usize) -> Rect {
        let sprite = &self.movies[movie].channels[channel].sprite;
        bounds(
            sprite,
            self.member_in(movie, sprite.member).map(|member| &**member),
        )
    }

    pub(super) fn sprite_property(&self, number: i32, property: &str) -> Flow<Option<Value>> {
        let number = self.channel(number)?;
        let channel = &self.movie().channels[number];
        let sprite = &channel.sprite;
        let rect = if self.handling.unplaced {
            Rect::default()
        } else {
            self.rect_in(self.current, number)
        };
        Ok(Some(match property {
            "loch" => sprite.loc.x.into(),
            "locv" => sprite.loc.y.into(),
            "loc" => sprite.loc.into(),
            "locz" => channel.loc_z.into(),
            "rect" => rect.into(),
            "left" => rect.left.into(),
            "top" => rect.top.into(),
            "right" => rect.right.into(),
            "bottom" => rect.bottom.into(),
            "width" => self.rect_in(self.current, number).width().into(),
            "height" => self.rect_in(self.current, number).height().into(),
            "castnum" => sprite.member.to_number().into(),
            "membernum" => i32::from(sprite.member.number).into(),
            "castlibnum" => i32::from(sprite.member.library).into(),
            "member" => Handle::Member(sprite.member).into(),
            "ink" => (sprite.ink as i32).into(),
            "blend" => sprite.blend.into(),
            "forecolor" => sprite.fore.into(),
            "backcolor" => sprite.back.into(),
            "stretch" => sprite.stretch.into(),
            "trails" => sprite.trails.into(),
            "moveablesprite" => sprite.moveable.into(),
            "editabletext" | "editable" => sprite.editable.into(),
            "puppet" => channel.puppet.into(),
            "visible" | "visibility" => channel.visible.into(),
            "constraint" => channel.constraint.into(),
            "type" => (16 * i32::from(sprite.member.number != 0)).into(),
            "cursor" | "immediate" => 0.into(),
            "spritenum" => number.into(),
            "scriptnum" => sprite
                .scripts
                .first()
                .map_or(0, |own| own.script.to_number())
                .into(),
            "scriptinstancelist" => channel
                .behaviours
                .iter()
                .cloned()
                .map(Value::Object)
                .collect::<Vec<_>>()
                .into(),
            _ => return Ok(None),
        }))
    }

    pub(super) fn set_puppet(&mut self, number: i32, puppet: bool) -> Flow<()> {
        let number = self.channel(number)?;
        let channel = &mut self.movie_mut().channels[number];
        // Channel 0 is no sprite, and must go on following the frame scripts.
        (channel.released, channel.puppet) = (channel.puppet && !puppet, puppet && number > 0);
        Ok(())
    }

    /// Says whether there is such a property to set.
    pub(super) fn set_sprite_property(
        &mut self,
        number: i32,
        property: &str,
        value: &Value,
    ) -> Flow<bool> {
        let index = self.channel(number)?;
        let rect = self.rect_in(self.current, index);
        let channel = &mut self.movie_mut().channels[index];
        let sprite = &mut channel.sprite;
        match property {
            "loch" => sprite.loc.x = value.coordinate()?,
            "locv" => sprite.loc.y = value.coordinate()?,
            "loc" => sprite.loc = value.point()?,
            "locz" => channel.loc_z = value.int()?,
            "width" => {
                (sprite.width, sprite.height, sprite.stretch) =
                    (value.coordinate()?.max(0), rect.height(), true)
            }
            "height" => {
                (sprite.width, sprite.height, sprite.stretch) =
                    (rect.width(), value.coordinate()?.max(0), true)
            }
            "rect" => {
                let wanted = value.rect()?;
                (sprite.width, sprite.height, sprite.stretch) =
                    (wanted.width(), wanted.height(), true);
                self.move_corner(index, wanted.corner());
            }
            "membernum" => {
                let member = MemberId::new(sprite.member.library, value.int()? as u16);
                self.swap_member(index, member);
            }
            "castnum" | "member" => {
                let member = self.member_named(value, &Value::Void)?;
                self.swap_member(index, member);
            }
            "ink" => {
                sprite.ink =
                    Ink::from_number(value.int()?).map_or_else(|| value.mismatch("an ink"), Ok)?
            }
            "blend" => sprite.blend = value.int()?.clamp(0, 100) as u8,
            "forecolor" => sprite.fore = value.int()? as u8,
            "backcolor" => sprite.back = value.int()? as u8,
            "stretch" => sprite.stretch = value.truth()?,
            "trails" => sprite.trails = value.truth()?,
            "moveablesprite" => sprite.moveable = value.truth()?,
            "editabletext" | "editable" => sprite.editable = value.truth()?,
            "visible" | "visibility" => channel.visible = value.truth()?,
            "constraint" => {
                self.movie_mut().channels[index].constraint = self.channel(value.int()?)?
            }
            "puppet" => self.set_puppet(number, value.truth()?)?,
            // There is no pointer to draw, and a press always acts at once.
            "cursor" | "immediate" => {}
            _ => return Ok(false),
        }
        self.constrain(self.current, index);
        Ok(true)
    }

    pub(super) fn constrain(&mut self, movie: MovieId, channel: usize) {
        let constraint = self.movies[movie].channels[channel].constraint;
        if constraint > 0 {
            let (rect, loc) = (
                self.rect_in(movie, constraint),
                &mut self.movies[movie].channels[channel].sprite.loc,
            );
            *loc = Point::new(
                coordinate(loc.x.min(rect.right).max(rect.left)),
                coordinate(loc.y.min(rect.bottom).max(rect.top)),
            );
        }
    }

    /// A film loop is anchored at its centre, so a swap to or from one keeps the corner and not the anchor.
    fn swap_member(&mut self, channel: usize, member: MemberId) {
        let (old, corner) = (
            self.movie().channels[channel].sprite.member,
            self.rect_in(self.current, channel).corner(),
        );
        if old == member || channel == 0 {
            return;
        }
        let is_loop = |id| {
            self.member(id)
                .is_some_and(|member| matches!(member.content, Content::FilmLoop(..)))
        };
        let keeps_corner = self.member(old).is_some() && (is_loop(old) || is_loop(member));
        let own = self
            .member(member)
            .map(|member| member.bounds())
            .unwrap_or_default();
        let changed = &mut self.movie_mut().channels[channel];
        (changed.sprite.member, changed.loop_steps) = (member, 0);
        if !changed.sprite.stretch {
            (changed.sprite.width, changed.sprite.height) = (own.width(), own.height());
        }
        if keeps_corner {
            self.move_corner(channel, corner);
        }
    }

    fn move_corner(&mut self, channel: usize, to: Point) {
        let from = self.rect_in(self.current, channel).corner();
        let loc = &mut self.movie_mut().channels[channel].sprite.loc;
        *loc = Point::new(
            coordinate(loc.x + to.x - from.x),
            coordinate(loc.y + to.y - from.y),
        );
    }
}
