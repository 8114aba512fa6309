//! The mouse and the keyboard: what they hit, and what follows.

use framelab_input::Place;

use super::events::{Answer, Target};
use super::input::Event;
use super::{MovieId, Player, Role, STAGE};
use crate::geometry::{Point, coordinate};
use crate::lingo::{Flow, Name, World};
use crate::movie::{Content, Ink, Tempo, Version};

/// The state of the mouse and the keyboard.
#[derive(Debug, Default)]
pub struct Devices {
    /// On the stage.
    pub pointer: Point,
    pub down: bool,
    pub right_down: bool,
    pub key: Option<char>,
    /// The sprite of the stage that the pointer was last over; `None` until it has moved.
    hovered: Option<usize>,
    /// The movie that was last clicked, which gets the keys.
    active: MovieId,
    /// A moveable sprite that is held, and its position less the pointer's.
    held: Option<(MovieId, usize, Point)>,
    /// How often Lingo has asked in vain whether the button has changed.
    polls: u32,
}

/// After this many polls, a handler is taken to be waiting for input of a later frame.
const MAX_POLLS: u32 = 1000;

impl Player<'_> {
    /// Delivers all that is due, one event after another, so that handlers never overlap.
    pub(super) fn deliver_input(&mut self) -> Flow<()> {
        while self.current == STAGE
            && let Some(event) = self.queue.pop_front().or_else(|| {
                self.settings
                    .input
                    .next(self.played + 1, self.settings.clock.millis(self.vm.rounds))
            })
        {
            self.devices.polls = 0;
            match event {
                Event::Move(to) => {
                    let to = self.point(to);
                    self.move_pointer(to);
                    let hit = self.describe_hit();
                    self.log_input(&format!("move {} {} over {hit}", to.x, to.y))?;
                    self.follow_pointer(false)?;
                }
                Event::Down(at) => self.button(at, true)?,
                Event::Up(at) => self.button(at, false)?,
                Event::Right(at, down) if self.rules() > Version::D4 => {
                    self.right_button(at, down)?
                }
                Event::Right(at, down) => self.button(Some(at), down)?,
                Event::Key(key) => {
                    let active = self.devices.active;
                    self.within(
                        if self.movies[active].role == Role::Window {
                            active
                        } else {
                            STAGE
                        },
                        |player| player.key(key),
                    )?;
                }
            }
        }
        Ok(())
    }

    /// `the mouseDown`. A handler that waits for the button holds up the events, so asking looks at the
    /// next one: a move happens now, and a press or a release shows before its message is sent.
    pub(super) fn poll_button(&mut self) -> Flow<bool> {
        self.devices.polls += 1;
        if self.queue.is_empty() {
            let (frame, millis) = match self.devices.polls > MAX_POLLS {
                true => (u32::MAX, u32::MAX),
                false => (self.played + 1, self.millis()),
            };
            self.queue.extend(self.settings.input.next(frame, millis));
        }
        match self.queue.front().copied() {
            Some(Event::Move(to)) => {
                self.queue.pop_front();
                let to = self.point(to);
                self.move_pointer(to);
                self.log_input(&format!("move {} {} while a handler waits", to.x, to.y))?;
            }
            Some(Event::Down(_)) if self.devices.polls > 1 => return Ok(true),
            Some(Event::Up(_)) if self.devices.polls > 1 => return Ok(false),
            Some(Event::Right(_, down)) if self.devices.polls > 1 => return Ok(down),
            _ => {}
        }
        Ok(self.devices.down)
    }

    fn point(&self, place: Place) -> Point {
        let stage = self.movies[STAGE].title.size();
        let (x, y) = place.pixels((stage.width() as u32, stage.height() as u32));
        Point::new(x, y)
    }

    fn log_input(&mut self, what: &str) -> Flow<()> {
        self.log(&format!("input: frame {}: {what}", self.played + 1))
    }

    fn move_pointer(&mut self, to: Point) {
        if to != self.devices.pointer {
            self.times.roll = self.ticks();
        }
        self.devices.pointer = to;
        self.devices.hovered.get_or_insert(0);
        if let Some((movie, channel, offset)) = self.devices.held {
            let pointer = self.pointer_in(movie);
            let sprite = &mut self.movies[movie].channels[channel].sprite;
            if sprite.moveable {
                sprite.loc = Point::new(
                    coordinate(pointer.x + offset.x),
                    coordinate(pointer.y + offset.y),
                );
                self.constrain(movie, channel);
            }
        }
    }

    /// The pointer in a movie's own coordinates.
    pub(super) fn pointer_in(&self, id: MovieId) -> Point {
        let (movie, pointer) = (&self.movies[id], self.devices.pointer);
        match movie.role {
            Role::Member { host, .. } => movie
                .placement
                .map_point(self.pointer_in(host), movie.title.size()),
            Role::Window => Point::new(
                pointer.x - movie.placement.left,
                pointer.y - movie.placement.top,
            ),
            Role::Stage | Role::Closed => pointer,
        }
    }

    /// The front sprite under the pointer among those that take clicks; 0 for none.
    fn hit(&self, id: MovieId) -> usize {
        let takes_clicks = |&number: &usize| {
            let channel = &self.movies[id].channels[number];
            let Some(member) = self.member_in(id, channel.sprite.member) else {
                return false;
            };
            let by_nature = match &member.content {
                Content::Text(text) => text.button || text.editable || channel.sprite.editable,
                Content::Movie(reel) => reel.scripts,
                _ => false,
            };
            by_nature
                || channel.sprite.moveable
                || !channel.behaviours.is_empty()
                || member.has_script()
        };
        let mut front_first = self.drawing_order(id).into_iter().rev();
        front_first
            .find(|number| takes_clicks(number) && self.covers(id, *number, self.pointer_in(id)))
            .unwrap_or(0)
    }

    /// Matte ink shapes a bitmap's hit area. With every other ink it is the rectangle.
    pub(super) fn covers(&self, id: MovieId, channel: usize, point: Point) -> bool {
        let (sprite, rect) = (
            &self.movies[id].channels[channel].sprite,
            self.rect_in(id, channel),
        );
        let shaped = sprite.ink == Ink::Matte;
        rect.contains(point)
            && match self
                .member_in(id, sprite.member)
                .map(|member| &member.content)
            {
                Some(Content::Bitmap(bitmap)) if shaped => bitmap
                    .offset(rect.map_point(point, bitmap.rect()))
                    .is_some_and(|offset| bitmap.matte()[offset]),
                _ => true,
            }
    }

    /// The sprite under the pointer in the stage or a window, then in each movie cast member inside it.
    fn hit_path(&self) -> Vec<(MovieId, usize)> {
        let mut windows = self.visible_windows().rev();
        let top = windows
            .find(|&id| self.movies[id].placement.contains(self.devices.pointer))
            .unwrap_or(STAGE);
        let inside = |&(movie, channel): &(MovieId, usize)| {
            let (guest, _) = self.movies[movie].channels[channel].guest.as_ref()?;
            matches!(self.movies[*guest].role, Role::Member { scripts: true, .. })
                .then(|| (*guest, self.hit(*guest)))
        };
        std::iter::successors(Some((top, self.hit(top))), inside).collect()
    }

    fn describe_hit(&self) -> String {
        let describe = |(id, channel): (MovieId, usize)| {
            let (movie, member) = (
                &self.movies[id],
                self.movies[id].channels[channel].sprite.member,
            );
            let place = if id == STAGE {
                String::new()
            } else {
                format!(" of {}", movie.title.name)
            };
            match self
                .member_in(id, member)
                .map(|member| member.name.as_str())
            {
                None => format!("no sprite{place}"),
                Some("") => format!("sprite {channel}{place} (member {})", member.number),
                Some(name) => format!(
                    "sprite {channel}{place} (member {} \"{name}\")",
                    member.number
                ),
            }
        };
        self.hit_path()
            .into_iter()
            .map(describe)
            .collect::<Vec<_>>()
            .join(", then ")
    }

    /// The innermost movie gets the event first, and its host gets what it leaves.
    fn button(&mut self, at: Option<Place>, down: bool) -> Flow<()> {
        let at = at.map_or(self.devices.pointer, |at| self.point(at));
        self.move_pointer(at);
        (self.devices.down, self.devices.held) = (down, None);
        let hit = self.describe_hit();
        self.log_input(&format!(
            "{} {} {} on {hit}",
            if down { "down" } else { "up" },
            at.x,
            at.y
        ))?;
        self.follow_pointer(false)?;
        if down {
            self.note_click()?;
        } else {
            self.end_wait();
        }
        let path = self.hit_path();
        self.devices.active = path[0].0;
        for (movie, channel) in path.into_iter().rev() {
            let answer = self.within(movie, |player| {
                if down {
                    player.press(channel)
                } else {
                    player.release(channel)
                }
            })?;
            if !answer.goes_on() {
                break;
            }
        }
        Ok(())
    }

    /// Before Director 5, it is the same as the left one.
    fn right_button(&mut self, at: Place, down: bool) -> Flow<()> {
        let at = self.point(at);
        self.move_pointer(at);
        self.devices.right_down = down;
        let (word, message) = if down {
            ("down", "rightMouseDown")
        } else {
            ("up", "rightMouseUp")
        };
        self.log_input(&format!(
            "right {word} {} {} on {}",
            at.x,
            at.y,
            self.describe_hit()
        ))?;
        self.restart_timeout("timeoutMouse")?;
        let (movie, channel) = self.hit_path().pop().unwrap_or_default();
        self.within(movie, |player| {
            player
                .tell_input(
                    Target {
                        channel,
                        member: None,
                    },
                    message,
                )
                .map(drop)
        })
    }

    /// Director 6's mouseLeave and mouseEnter, and once in a frame mouseWithin.
    pub(super) fn follow_pointer(&mut self, once_a_frame: bool) -> Flow<()> {
        let Some(left) = self
            .devices
            .hovered
            .filter(|_| self.current == STAGE && self.rules() >= Version::D6)
        else {
            return Ok(());
        };
        let over = self.hit(STAGE);
        self.devices.hovered = Some(over);
        let messages = [
            (left, "mouseLeave", left != over),
            (over, "mouseEnter", left != over),
            (over, "mouseWithin", once_a_frame),
        ];
        for (channel, message, _) in messages
            .into_iter()
            .filter(|(channel, _, is_due)| *is_due && *channel > 0)
        {
            self.tell_input(
                Target {
                    channel,
                    member: None,
                },
                message,
            )?;
        }
        Ok(())
    }

    /// A click or a key ends the tempo channel's wait for one.
    fn end_wait(&mut self) {
        self.movies[STAGE]
            .wait
            .take_if(|wait| *wait == Tempo::WaitForClick);
    }

    pub(super) fn is_hilited(&self, id: MovieId, channel: usize) -> bool {
        self.movies[id].pressed.is_some_and(|(pressed, member)| {
            pressed == channel
                && self.devices.down
                && self.member_in(id, member).is_some_and(|it| it.auto_hilite)
                && self.covers(id, channel, self.pointer_in(id))
        })
    }

    fn press(&mut self, channel: usize) -> Flow<Answer> {
        let (pointer, editable) = (self.pointer_in(self.current), self.is_editable(channel));
        let movie = self.movie_mut();
        let sprite = movie.channels[channel].sprite.clone();
        (movie.click_on, movie.click_loc) = (channel, pointer);
        movie.pressed = (channel > 0).then_some((channel, sprite.member));
        if editable {
            movie.focus = channel;
        }
        if sprite.moveable {
            let offset = Point::new(sprite.loc.x - pointer.x, sprite.loc.y - pointer.y);
            self.devices.held = Some((self.current, channel, offset));
        }
        self.tell_input(
            Target {
                channel,
                member: None,
            },
            "mouseDown",
        )
    }

    /// mouseUp goes to the sprite that is under the pointer now, but to the script of the member that was pressed.
    fn release(&mut self, channel: usize) -> Flow<Answer> {
        let pressed = self.movie_mut().pressed.take();
        if channel > 0 {
            self.movie_mut().click_on = channel;
        }
        if let Some((left, _)) =
            pressed.filter(|(left, _)| *left != channel && self.rules() >= Version::D6)
        {
            self.offer_channel(left, &Name::new("mouseUpOutside"), &[])?;
        }
        self.tell_input(
            Target {
                channel,
                member: pressed.map(|(_, member)| member),
            },
            "mouseUp",
        )
    }

    fn is_editable(&self, channel: usize) -> bool {
        let sprite = &self.movie().channels[channel].sprite;
        matches!(self.member(sprite.member).map(|member| &member.content),
            Some(Content::Text(text)) if !text.button && (text.editable || sprite.editable))
    }

    /// A field gets the character only if keyDown is passed by every handler that has it.
    fn key(&mut self, key: char) -> Flow<()> {
        self.devices.key = Some(key);
        self.note_key()?;
        self.end_wait();
        let mut candidates =
            std::iter::once(self.movie().focus).chain(1..self.movie().channels.len());
        let channel = candidates
            .find(|&channel| self.is_editable(channel))
            .unwrap_or(0);
        let field = if channel > 0 {
            format!("sprite {channel}")
        } else {
            "no field".into()
        };
        self.log_input(&format!("key {key:?} to {field}"))?;
        let target = Target {
            channel,
            member: None,
        };
        let passed = self.tell_input(target, "keyDown")?.goes_on();
        if passed && self.is_editable(channel) {
            self.edit_text(
                self.movie().channels[channel].sprite.member,
                |field| match key {
                    '\u{8}' => drop(field.text.pop()),
                    _ => field.text.push(key),
                },
            )?;
        }
        self.tell_input(target, "keyUp").map(drop)
    }
}
