//! The life of a frame:
//!
//! endSprite, beginSprite, stepFrame, prepareFrame, (startMovie,) the drawing, stepMovie, enterFrame;
//! then input, idle and exitFrame.
//!
//! `go` is re-entrant: it does the first half for its frame before it returns, and the main loop
//! does the second half for whichever frame the playhead is in by then.

use std::io;
use std::rc::Rc;

use super::navigation::Destination;
use super::{Player, Role, STAGE};
use crate::limits;
use crate::lingo::{self, Flow, Name, Stop, Value};
use crate::movie::{Content, Sprite, Tempo, Version};

/// Director sends no stepMovie or enterFrame while this many of them are running.
const MAX_ENTERING: u8 = 2;

impl Player<'_> {
    /// The main loop. Only a [`Stop`] ends it.
    pub(super) fn play_on(&mut self) -> Stop {
        loop {
            if let Err(stop) = self.step() {
                return stop;
            }
        }
    }

    /// Finishes the current frame and enters the next.
    pub(super) fn step(&mut self) -> Flow<()> {
        self.vm.spend(1)?;
        if let Some(Tempo::WaitSeconds(seconds)) = self.movie().wait {
            self.movie_mut().wait = None;
            self.settings.clock.pass_ticks(u32::from(seconds) * 60);
        }
        if self.movie().pending.is_none() {
            self.deliver_input()?;
        }
        if let Some(destination) = self.movie_mut().pending.take() {
            return self.jump(destination);
        }
        let entries = self.movie().entries;
        let moved =
            |player: &Self| player.movie().entries != entries || player.movie().pending.is_some();
        self.tell_frame("idle")?;
        self.deliver_input()?;
        self.follow_pointer(true)?;
        self.check_timeout()?;
        let waits = match self.movie().wait {
            Some(Tempo::WaitForSound(channel)) => self.sound_busy(channel as i32)?,
            wait => wait == Some(Tempo::WaitForClick),
        };
        if !moved(self) && !waits && !self.movie().paused && !self.movie().exited {
            self.movie_mut().exited = true;
            self.tell_all("exitFrame")?;
        }
        if moved(self) {
            Ok(())
        } else if self.movie().paused || waits {
            self.hold()
        } else {
            self.advance()
        }
    }

    fn advance(&mut self) -> Flow<()> {
        let movie = self.movie();
        match movie.role {
            _ if movie.frame < movie.title.last_frame() => self.enter(movie.frame + 1, false),
            _ if !movie.returns.is_empty() => self.play_done(),
            Role::Stage => Err(Stop::Halt),
            Role::Member { looping: true, .. } => self.jump(Destination::frame(1)),
            _ => Ok(()),
        }
    }

    /// A frame's time passes in a pause or a wait. Film loops and movie cast members stand still; windows do not.
    fn hold(&mut self) -> Flow<()> {
        if self.current != STAGE {
            return Ok(());
        }
        let ends_by_itself = !self.movie().paused && self.movie().wait != Some(Tempo::WaitForClick);
        let may_wake = ends_by_itself
            || self.settings.input.len() > 0
            || !self.windows.is_empty()
            || self.listens("idle")
            || self.awaits_timeout();
        if self.settings.frames.or(self.settings.duration).is_none() && !may_wake {
            return Err(Stop::Halt);
        }
        self.leave_frame()?;
        self.step_windows()?;
        self.draw()
    }

    /// Plays a movie that has just been loaded, from a frame that Lingo names.
    pub(super) fn start(&mut self, frame: &Value) -> Flow<()> {
        for mistake in std::mem::take(&mut self.movie_mut().title.mistakes) {
            self.warn(mistake)?;
        }
        let frame = self.frame_named(frame)?;
        self.movie_mut().frame = frame;
        if self.rules() >= Version::D6 {
            self.inertly(|player| player.tell_movie("prepareMovie"))?;
        }
        self.enter(frame, true)
    }

    pub(super) fn stop_movie(&mut self) -> Flow<()> {
        let channels: Vec<_> = (0..self.movie().channels.len()).collect();
        self.inertly(|player| {
            player.tell_channels(&channels, "endSprite")?;
            player.tell_movie("stopMovie")
        })?;
        self.close_guests();
        Ok(())
    }

    pub(super) fn enter(&mut self, frame: usize, starting: bool) -> Flow<()> {
        self.leave_frame()?;
        let movie = self.movie_mut();
        (movie.entries, movie.exited, movie.paused) = (movie.entries + 1, false, false);
        let (entries, loads) = (movie.entries, movie.loads);
        self.inertly(|player| {
            player.arrive(frame, starting)?;
            player.step_actors()?;
            if player.rules() >= Version::D6 {
                player.tell_all("prepareFrame")?;
            }
            Ok(())
        })?;
        if starting {
            self.tell_movie("startMovie")?;
        }
        if self.movie().entries == entries {
            self.step_guests()?;
        }
        if self.movie().entries != entries {
            return Ok(());
        }
        self.draw()?;
        self.entering(|player| player.tell_movie("stepMovie"))?;
        // After a `go` in stepMovie, Director sends enterFrame once more to the frame that it reached.
        if self.movie().loads == loads {
            self.entering(|player| player.tell_all("enterFrame"))?;
        }
        Ok(())
    }

    fn entering(&mut self, tell: impl FnOnce(&mut Self) -> Flow<()>) -> Flow<()> {
        let (running, loads) = (self.movie().entering, self.movie().loads);
        if running >= MAX_ENTERING {
            return Ok(());
        }
        self.movie_mut().entering += 1;
        let told = tell(self);
        if self.movie().loads == loads {
            self.movie_mut().entering = running;
        }
        told
    }

    /// Runs Lingo in which `go`, `play` and `updateStage` do nothing.
    fn inertly(&mut self, act: impl FnOnce(&mut Self) -> Flow<()>) -> Flow<()> {
        let before = std::mem::replace(&mut self.movie_mut().inert, true);
        let done = act(self);
        self.movie_mut().inert = before;
        done
    }

    /// Ends the stage's frame, if it was drawn, and stops the play if that was the last one allowed.
    pub(super) fn leave_frame(&mut self) -> Flow<()> {
        if self.current != STAGE || !self.shown {
            return Ok(());
        }
        self.close_frame().map_err(Stop::Output)?;
        let usual = self.settings.duration.map_or(limits::FRAMES, |_| u32::MAX);
        if self.played >= self.settings.frames.unwrap_or(usual) {
            return Err(Stop::FrameLimit);
        }
        self.settings.clock.pass_frame(self.movies[STAGE].tempo);
        self.vm.renew_budget();
        self.keep_time(false)
    }

    pub(super) fn close_frame(&mut self) -> io::Result<()> {
        if std::mem::take(&mut self.shown) {
            self.played += 1;
            self.host.frame(self.played, &self.vm.globals)?;
        }
        Ok(())
    }

    /// Brings the channels into line with the score. This is the only time that happens.
    fn arrive(&mut self, number: usize, starting: bool) -> Flow<()> {
        let rules = self.rules();
        let frame = self
            .movie()
            .title
            .score
            .frames
            .get(number - 1)
            .cloned()
            .unwrap_or_default();
        let mut cells: Vec<Option<&Rc<Sprite>>> = vec![None; self.movie().channels.len()];
        for (channel, cell) in &frame.cells {
            cells[*channel] = Some(cell);
        }
        self.vm.spend(cells.len())?;
        let changing: Vec<_> = (0..cells.len())
            .filter(|&n| !self.movie().channels[n].continues(cells[n]))
            .collect();
        self.tell_channels(&changing, "endSprite")?;

        let stayed = !starting && self.movie().frame == number;
        // In Director 4 film loops move only with the playhead.
        let loops_move = !starting && (!stayed || rules > Version::D4);
        let movie = self.movie_mut();
        movie.frame = number;
        for (index, channel) in movie.channels.iter_mut().enumerate() {
            let fresh = changing.contains(&index);
            channel.loop_steps += usize::from(loops_move);
            channel.sync(
                cells[index],
                !fresh && (stayed || rules >= Version::D6 || channel.sprite.moveable),
            );
            if fresh {
                channel.loc_z = index as i32;
            }
        }
        if let Some(Tempo::FramesPerSecond(tempo)) = frame.tempo {
            movie.tempo = tempo;
        }
        if self.current == STAGE {
            self.movie_mut().wait = frame.tempo;
            self.prepare_effects(&frame, stayed);
            self.follow_score_sounds(frame.sounds, starting)?;
        }
        for &channel in &changing {
            self.attach_behaviours(channel)?;
        }
        self.tell_channels(&changing, "beginSprite")
    }

    fn attach_behaviours(&mut self, channel: usize) -> Flow<()> {
        let mut behaviours = Vec::new();
        for attachment in self.movie().channels[channel].sprite.scripts.clone().iter() {
            let Some(script) = self.script(attachment.script) else {
                continue;
            };
            self.vm.spend(1)?;
            let behaviour = self.vm.instantiate(&script.script);
            behaviour.define(Name::new("spriteNum"), channel.into())?;
            if let Value::List(settings) = lingo::value_of(self, &attachment.settings)? {
                let settings = settings.borrow();
                for (name, value) in settings.keys().iter().zip(settings.items()) {
                    behaviour.define(name.name()?, value.clone())?;
                }
            }
            behaviours.push(behaviour);
        }
        self.movie_mut().channels[channel].behaviours = behaviours;
        Ok(())
    }

    /// The perFrameHook and the actorList belong to the stage.
    fn step_actors(&mut self) -> Flow<()> {
        if self.current != STAGE {
            return Ok(());
        }
        if let Value::Object(hook) = self.kept("perFrameHook") {
            self.offer(
                &hook,
                &Name::new("mAtFrame"),
                true,
                &[self.movie().frame.into(), 0.into()],
            )?;
        }
        for actor in self.kept("actorList").list()?.to_vec() {
            self.vm.spend(1)?;
            if let Value::Object(actor) = actor {
                self.offer(&actor, &Name::new("stepFrame"), true, &[])?;
            }
        }
        Ok(())
    }

    pub(super) fn update_stage(&mut self) -> Flow<()> {
        if self.movie().inert {
            return Ok(());
        }
        self.settings.clock.pass_ticks(1);
        self.inertly(Self::step_actors)?;
        self.draw()
    }

    /// The movie cast member in a channel, if there is one: its file, and how it plays.
    pub(super) fn linked_movie(&self, channel: usize) -> Option<(&str, Role)> {
        let member = self.member(self.movie().channels[channel].sprite.member)?;
        let Content::Movie(reel) = member.content else {
            return None;
        };
        let scripts = reel.scripts && self.runs_scripts();
        Some((
            &member.file,
            Role::Member {
                host: self.current,
                scripts,
                looping: reel.looping,
            },
        ))
    }
}
