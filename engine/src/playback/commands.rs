//! Director's commands and functions.

use super::Player;
use super::events::{Answer, Target};
use crate::lingo::{Args, Flow, Handle, Name, Stop, Value, World, fail};
use crate::movie::{Content, PaletteId};

/// Commands with nothing to do in a player that has all its media in memory, and no pointer, menus
/// or selection. Two act earlier, when the score is read.
const WITHOUT_EFFECT: &[&str] = &[
    "closeresfile",
    "closexlib",
    "cursor",
    "editabletext",
    "hilite",
    "installmenu",
    "moveablesprite",
    "openresfile",
    "preload",
    "preloadcast",
    "preloadmember",
    "preloadmovie",
    "unload",
    "unloadcast",
    "unloadmember",
    "unloadmovie",
];

/// Commands that would reach outside the play.
const LEFT_OUT: &[&str] = &["gotonetpage", "printfrom", "savemovie"];

impl Player<'_> {
    /// Says whether there is such a command.
    pub(super) fn perform(&mut self, command: &str, args: Args) -> Flow<bool> {
        match command {
            "go" => self.go(args)?,
            "play" => self.play(args)?,
            "playdone" => self.play_done()?,
            "pause" => self.movie_mut().paused = true,
            "continue" => self.movie_mut().paused = false,
            "halt" | "quit" | "restart" | "shutdown" => return Err(Stop::Halt),
            "pass" => return Err(Stop::Pass),
            "stopevent" | "dontpassevent" => self.handling.stopped = true,
            "updatestage" => self.update_stage()?,
            "puppetsprite" => self.set_puppet(args.int(0)?, args.get(1).truth()?)?,
            "puppettempo" => self.movie_mut().tempo = args.int(0)?.clamp(1, 120) as u8,
            "puppetpalette" => {
                let palette = self.palette_named(args.get(0))?;
                self.puppet_palette(palette, args.int(1)?);
            }
            "puppettransition" => self.puppet_transition(args)?,
            "puppetsound" => self.puppet_sound(args)?,
            "sound" if args.0.len() > 1 => self.command_sound(args)?,
            "beep" => self.beep()?,
            "spritebox" => {
                let rect = Value::from(args.after(1).to_vec());
                self.set_sprite_property(args.int(0)?, "rect", &rect)?;
            }
            "open" if args.get(0).as_str().is_some() => self.warn(format!(
                "the program {} is not started",
                args.get(args.0.len() - 1).brief()
            ))?,
            _ if LEFT_OUT.contains(&command) => self.warn(format!("{command} is not done"))?,
            "delay" => self
                .settings
                .clock
                .pass_ticks(args.int(0)?.max(0).unsigned_abs()),
            "starttimer" => self.timer_start = self.ticks(),
            "alert" => {
                let text = self.vm.text(args.get(0))?;
                self.log(&format!("alert: {text}"))?;
            }
            "openxlib" => self.open_xlib(&args.get(0).words()?)?,
            "open" | "close" | "forget" | "movetofront" | "movetoback" => {
                self.command_window(command, args.get(0))?
            }
            _ => return Ok(WITHOUT_EFFECT.contains(&command)),
        }
        Ok(true)
    }

    pub(super) fn function(&mut self, function: &str, args: Args) -> Flow<Option<Value>> {
        let first = args.get(0);
        Ok(Some(match function {
            "sprite" => Handle::Sprite(first.int()?).into(),
            "cast" | "member" => Handle::Member(self.member_named(first, args.get(1))?).into(),
            "script" => match self
                .member_named(first, args.get(1))
                .map(|id| self.script(id))?
            {
                Some(script) => Value::Object(script),
                None => return fail(format!("there is no script {}", first.brief())),
            },
            "window" => {
                let name = first.name()?;
                self.window(&name)?;
                Handle::Window(name).into()
            }
            "sound" => Handle::Sound(first.int()?).into(),
            "castlib" => Handle::Library(self.member_named(&1.into(), first)?.library).into(),
            "duplicate" => self.duplicate_member(first, args.get(1))?,
            "constrainh" | "constrainv" => {
                let rect = self.rect_in(self.current, self.channel(first.int()?)?);
                let (low, high) = if function == "constrainh" {
                    (rect.left, rect.right)
                } else {
                    (rect.top, rect.bottom)
                };
                args.int(1)?.min(high).max(low).into()
            }
            "xtra" if first.name()?.key() == "fileio" => {
                Handle::XObject(Name::new("FileIO")).into()
            }
            "new" if matches!(first, Value::Handle(Handle::XObject(name)) if name.key() == "fileio") => {
                self.new_file(Args(&[]))?
            }
            _ if let Value::Handle(Handle::File(number)) = first => {
                // The Xtra has its two sets of characters the other way round.
                let swapped = [args.get(2).clone(), args.get(1).clone()];
                let rest = if function == "readtoken" {
                    &swapped
                } else {
                    args.after(1)
                };
                return self.file_method(*number, function, Args(rest));
            }
            "xtra" => return fail(format!("Xtra {} is not supported", first.brief())),
            "factory" => self
                .factory(&first.name()?)
                .map_or(Value::Int(0), Value::Object),
            "label" => self.label(&first.words()?).unwrap_or(0).into(),
            "marker" => match first.as_str() {
                Some(label) => self.label(label).unwrap_or(0).into(),
                None => self.marker(first.int()?).into(),
            },
            "sendsprite" => self.send_sprite(self.channel(first.int()?)?, args)?,
            "sendallsprites" => self.send_all_sprites(args)?,
            "rollover" => {
                let rect = self.rect_in(self.current, self.channel(first.int()?)?);
                rect.contains(self.pointer_in(self.current)).into()
            }
            "spriteintersects" | "spritewithin" => {
                let rect = |index| Ok(self.rect_in(self.current, self.channel(args.int(index)?)?));
                let (own, other) = (rect(0)?, rect(1)?);
                let shared = own.intersection(other);
                (!shared.is_empty() && (function == "spriteintersects" || shared == own)).into()
            }
            "charpostoloc" => {
                let text = self.text_box(self.member_named(first, &Value::Void)?)?;
                text.place_of(args.int(1)?.max(1) as usize - 1).into()
            }
            "getnthfilenameinfolder" => {
                let names = self.host.list(&self.movie().title.folder, &first.words()?);
                self.vm.spend(100 + names.len())?;
                let index = usize::try_from(args.int(1)?)
                    .ok()
                    .and_then(|number| number.checked_sub(1));
                index
                    .and_then(|index| names.get(index))
                    .map_or("", String::as_str)
                    .into()
            }
            "soundbusy" => self.sound_busy(first.int()?)?.into(),
            "frameready" => true.into(),
            _ => return Ok(None),
        }))
    }

    /// What the last handler returned; FALSE if there was none.
    fn send_sprite(&mut self, channel: usize, args: Args) -> Flow<Value> {
        self.dispatch(
            Target {
                channel,
                member: None,
            },
            &args.get(1).name()?,
            args.after(2),
        )
        .map(reply)
    }

    /// To each sprite, and then on to the frame and the movie if none took it.
    fn send_all_sprites(&mut self, args: Args) -> Flow<Value> {
        let (message, rest) = (args.get(0).name()?, args.after(1));
        let mut last = Answer::Unhandled;
        for channel in 1..self.movie().channels.len() {
            self.vm.spend(1)?;
            match self.offer_channel(channel, &message, rest)? {
                Answer::Unhandled => {}
                answer => last = answer,
            }
        }
        Ok(reply(if last.goes_on() {
            self.dispatch(Target::default(), &message, rest)?
        } else {
            last
        }))
    }

    fn open_xlib(&mut self, path: &str) -> Flow<()> {
        let file = path.rsplit(['/', '\\', ':']).next().unwrap_or_default();
        let stem = Name::new(file.split('.').next().unwrap_or_default());
        let Some(name) = ["UnitTest", "FileIO"]
            .map(Name::new)
            .into_iter()
            .find(|it| *it == stem)
        else {
            return fail(format!(
                "XObject {} is not supported; only FileIO and UnitTest are",
                Value::from(file).brief()
            ));
        };
        if !self.vm.xobjects.contains(&name) {
            self.vm.xobjects.push(name);
        }
        Ok(())
    }

    /// `None` gives the palette back to the score.
    fn palette_named(&mut self, which: &Value) -> Flow<Option<PaletteId>> {
        let built_in = match which {
            Value::Int(0) => return Ok(None),
            Value::Int(number @ ..0) => Some(*number.max(&i16::MIN.into()) as i16),
            _ => which
                .words()
                .ok()
                .and_then(|name| PaletteId::number_of(&name)),
        };
        if let Some(number) = built_in {
            return Ok(Some(PaletteId::BuiltIn(number)));
        }
        let id = self.member_named(which, &Value::Void)?;
        match self.member(id).map(|member| &member.content) {
            Some(Content::Palette(_)) => Ok(Some(PaletteId::Member(id))),
            _ => fail(format!("there is no palette {}", which.brief())),
        }
    }
}

fn reply(answer: Answer) -> Value {
    match answer {
        Answer::Unhandled => false.into(),
        Answer::Passed => Value::Void,
        Answer::Handled(value) | Answer::Stopped(value) => value,
    }
}
