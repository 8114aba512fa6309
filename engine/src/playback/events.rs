//! Who gets a message, and in what order: the primary handler, the sprite's behaviours, its member's
//! script, the frame's script and the movie's scripts.

use std::rc::Rc;

use super::{Player, Role};
use crate::lingo::{self, Flow, Name, Object, Stop, Value};
use crate::movie::{MemberId, Version};

/// What the running handler was started for.
#[derive(Debug, Clone, Copy, Default)]
pub struct Handling {
    /// Set by `stopEvent` and `dontPassEvent`.
    pub stopped: bool,
    /// Whether it is the playhead that sent the message.
    pub frame_event: bool,
    /// `the currentSpriteNum`
    pub channel: usize,
    /// Whether sprites have no rectangle yet, as in beginSprite.
    pub unplaced: bool,
    alerting: bool,
}

/// What scripts did with a message.
#[derive(Debug)]
pub enum Answer {
    Unhandled,
    Passed,
    Handled(Value),
    /// Handled, and kept from the sprite's other behaviours too.
    Stopped(Value),
}

impl Answer {
    /// Whether the message goes on to the next script.
    pub fn goes_on(&self) -> bool {
        matches!(self, Self::Unhandled | Self::Passed)
    }
}

/// The sprite that a message starts at.
#[derive(Debug, Clone, Copy, Default)]
pub struct Target {
    /// 0 for none.
    pub channel: usize,
    /// The member whose script gets it, if not the one that is in the channel by then.
    pub member: Option<MemberId>,
}

impl Player<'_> {
    pub(super) fn runs_scripts(&self) -> bool {
        !matches!(
            self.movie().role,
            Role::Member { scripts: false, .. } | Role::Closed
        )
    }

    /// Runs a handler for an event. This is as far as `pass`, `abort` and a forgiven error unwind.
    fn handle(&mut self, run: impl FnOnce(&mut Self) -> Flow<Option<Value>>) -> Flow<Answer> {
        if !self.runs_scripts() {
            return Ok(Answer::Unhandled);
        }
        let (outer, depth) = (self.handling, self.vm.call_depth());
        self.handling.stopped = false;
        let ran = run(self);
        let stopped = std::mem::replace(&mut self.handling, outer).stopped;
        let value = match ran {
            Ok(None) => return Ok(Answer::Unhandled),
            Ok(Some(value)) => value,
            Err(Stop::Pass) => return Ok(Answer::Passed),
            Err(Stop::Abort) => Value::Void,
            Err(Stop::Error(message)) => self.alert(message, depth)?,
            Err(other) => return Err(other),
        };
        if !value.is_void() {
            self.vm.result = value.clone();
        }
        Ok(if stopped {
            Answer::Stopped(value)
        } else {
            Answer::Handled(value)
        })
    }

    /// An error ends the play, unless `the alertHook` answers that it has dealt with it.
    fn alert(&mut self, message: String, depth: usize) -> Flow<Value> {
        if let Value::Object(hook) = self.kept("alertHook")
            && !self.handling.alerting
        {
            self.handling.alerting = true;
            let arguments = ["Script runtime error".into(), message.as_str().into()];
            let answer = self.offer(&hook, &Name::new("alertHook"), true, &arguments);
            self.handling.alerting = false;
            if matches!(answer, Ok(Answer::Handled(Value::Int(1..)))) {
                self.vm.forget_calls(depth);
                return Ok(Value::Void);
            }
        }
        Err(Stop::Error(message))
    }

    pub(super) fn offer(
        &mut self,
        object: &Rc<Object>,
        message: &Name,
        as_me: bool,
        args: &[Value],
    ) -> Flow<Answer> {
        self.handle(|player| lingo::send(player, object, message, as_me, args))
    }

    /// Every behaviour of a channel gets the message, in the order of attachment, unless one stops it.
    pub(super) fn offer_channel(
        &mut self,
        channel: usize,
        message: &Name,
        args: &[Value],
    ) -> Flow<Answer> {
        let behaviours = self.movie().channels[channel].behaviours.clone();
        // Lines outside any handler are Director 3's way to write these two.
        let takes_loose = message.key() == if channel == 0 { "exitframe" } else { "mouseup" };
        let mut answer = Answer::Unhandled;
        for behaviour in behaviours {
            let own = self.handle(|player| {
                player.handling.channel = channel;
                player.handling.unplaced = message.key() == "beginsprite";
                match lingo::send(player, &behaviour, message, true, args)? {
                    None if takes_loose => lingo::run_loose(player, &behaviour),
                    sent => Ok(sent),
                }
            })?;
            answer = match (answer, own) {
                (_, stopped @ Answer::Stopped(_)) => return Ok(stopped),
                (answer, Answer::Unhandled) | (answer @ Answer::Passed, _) | (_, answer) => answer,
            };
        }
        Ok(answer)
    }

    /// Sends a message down the hierarchy. Each level is looked up when its turn comes, since an
    /// earlier one may have moved the playhead.
    pub(super) fn dispatch(
        &mut self,
        target: Target,
        message: &Name,
        args: &[Value],
    ) -> Flow<Answer> {
        let mut passed = false;
        // Director 2 and 3 have one kind of script for each event.
        let levels = match message.key() {
            _ if !self.is_early() => 0..4,
            "mousedown" | "mouseup" => 0..2,
            "exitframe" => 2..3,
            "idle" => 3..4,
            _ => 0..0,
        };
        for level in levels {
            let answer = match level {
                0 if target.channel > 0 => self.offer_channel(target.channel, message, args)?,
                1 => {
                    let member = target
                        .member
                        .unwrap_or(self.movie().channels[target.channel].sprite.member);
                    self.offer_script(self.script(member), message, true, args)?
                }
                2 => self.offer_channel(0, message, args)?,
                3 => self.offer_script(self.own_movie_script(message), message, false, args)?,
                _ => continue,
            };
            if !answer.goes_on() {
                return Ok(answer);
            }
            passed |= matches!(answer, Answer::Passed);
        }
        Ok(if passed {
            Answer::Passed
        } else {
            Answer::Unhandled
        })
    }

    fn offer_script(
        &mut self,
        script: Option<Rc<Object>>,
        message: &Name,
        as_me: bool,
        args: &[Value],
    ) -> Flow<Answer> {
        script.map_or(Ok(Answer::Unhandled), |script| {
            self.offer(&script, message, as_me, args)
        })
    }

    /// Events never reach the scripts of a movie's host, though calls do.
    fn own_movie_script(&self, message: &Name) -> Option<Rc<Object>> {
        self.movie()
            .title
            .movie_scripts
            .iter()
            .find(|script| script.script.handler(message).is_some())
            .cloned()
    }

    /// Whether the frame or the movie has a handler for a message.
    pub(super) fn listens(&self, message: &str) -> bool {
        let message = Name::new(message);
        let mut frame_scripts = self.movie().channels[0].behaviours.iter();
        frame_scripts.any(|script| script.handler(&message).is_some())
            || self.own_movie_script(&message).is_some()
    }

    /// A mouse or key event. The primary handler passes it on unless it says otherwise.
    pub(super) fn tell_input(&mut self, target: Target, message: &str) -> Flow<Answer> {
        let outer = std::mem::take(&mut self.handling);
        let primary = self
            .primary
            .get(&Name::new(&format!("{message}Script")))
            .cloned();
        let first = self
            .handle(|player| primary.map_or(Ok(None), |script| lingo::run_loose(player, &script)));
        let answer = match first {
            Ok(Answer::Stopped(_)) | Err(_) => first,
            Ok(_) => self.dispatch(target, &Name::new(message), &[]),
        };
        self.handling = outer;
        answer
    }

    pub(super) fn tell_movie(&mut self, message: &str) -> Flow<()> {
        let message = Name::new(message);
        self.offer_script(self.own_movie_script(&message), &message, false, &[])
            .map(drop)
    }

    /// To the frame's script, and then the movie's.
    pub(super) fn tell_frame(&mut self, message: &str) -> Flow<()> {
        self.dispatch(Target::default(), &Name::new(message), &[])
            .map(drop)
    }

    /// To the behaviours of these channels alone, under the rules of Director 6.
    pub(super) fn tell_channels(&mut self, channels: &[usize], message: &str) -> Flow<()> {
        let (message, entries) = (Name::new(message), self.movie().entries);
        for &channel in channels {
            if self.rules() >= Version::D6 && self.movie().entries == entries {
                self.offer_channel(channel, &message, &[])?;
            }
        }
        Ok(())
    }

    /// A frame event: to every sprite, and then to the frame and the movie.
    pub(super) fn tell_all(&mut self, message: &str) -> Flow<()> {
        let outer = self.handling;
        self.handling.frame_event = true;
        let movie = self.movie_mut();
        let sprites: Vec<_> = (1..movie.channels.len())
            .filter(|&n| !movie.channels[n].behaviours.is_empty())
            .collect();
        // One sprite's `go the frame` must not rob the others of their exitFrame.
        let (entries, deferring) = (movie.entries, movie.deferring);
        movie.deferring |= message == "exitFrame";
        let mut told = self.tell_channels(&sprites, message);
        self.movie_mut().deferring = deferring;
        if told.is_ok() && self.movie().entries == entries {
            told = self.tell_frame(message);
        }
        self.handling = outer;
        told
    }
}
