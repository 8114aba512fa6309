//! The player as Lingo sees it.

use std::rc::Rc;

use framelab_input::Place;

use super::Player;
use super::input::Event;
use crate::limits;
use crate::lingo::{Args, Flow, Handle, Name, Object, Stop, Value, Vm, World, fail};

impl World for Player<'_> {
    fn vm(&mut self) -> &mut Vm {
        &mut self.vm
    }

    fn movie_script(&self, handler: &Name) -> Option<Rc<Object>> {
        let mut scripts = self
            .hosts(self.current)
            .flat_map(|movie| &self.movies[movie].title.movie_scripts);
        scripts
            .find(|script| script.script.handler(handler).is_some())
            .cloned()
    }

    fn factory(&self, name: &Name) -> Option<Rc<Object>> {
        let mut factories = self
            .hosts(self.current)
            .flat_map(|movie| &self.movies[movie].title.factories);
        factories
            .find(|(own, _)| own == name)
            .map(|(_, factory)| factory.clone())
    }

    fn command(&mut self, name: &Name, args: Args) -> Flow<Option<Value>> {
        if self.perform(name.key(), args)? {
            Ok(Some(Value::Void))
        } else {
            self.function(name.key(), args)
        }
    }

    fn get(&mut self, of: Option<&Handle>, name: &Name) -> Flow<Value> {
        let found = match of {
            None => self.movie_property(name)?,
            Some(Handle::Sprite(channel)) => self.sprite_property(*channel, name.key())?,
            Some(Handle::Member(id)) => self.member_property(*id, name.key())?,
            Some(Handle::Window(window)) => self.window_property(window, name.key())?,
            Some(Handle::Stage) => {
                (name.key() == "rect").then(|| self.movies[super::STAGE].title.config.stage.into())
            }
            Some(Handle::Sound(channel)) if name.key() == "volume" => {
                Some(self.volume(*channel)?.into())
            }
            Some(Handle::Library(number)) => self.library_property(*number, name.key()),
            Some(Handle::XObject(_) | Handle::File(_) | Handle::Sound(_)) => None,
        };
        found.map_or_else(
            || fail(format!("unknown property: {}", describe(of, name))),
            Ok,
        )
    }

    fn set(&mut self, of: Option<&Handle>, name: &Name, value: Value) -> Flow<()> {
        let known = match of {
            None => self.set_movie_property(name, value)?,
            Some(Handle::Sprite(channel)) => {
                self.set_sprite_property(*channel, name.key(), &value)?
            }
            Some(Handle::Member(id)) => self.set_member_property(*id, name.key(), &value)?,
            Some(Handle::Window(window)) => self.set_window_property(window, name.key(), &value)?,
            Some(Handle::Sound(channel)) if name.key() == "volume" => {
                self.set_volume(*channel, value.int()?).map(|()| true)?
            }
            Some(_) => false,
        };
        if known {
            Ok(())
        } else {
            fail(format!(
                "unknown or read-only property: {}",
                describe(of, name)
            ))
        }
    }

    /// UnitTest's mouse events wait until no handler is running.
    fn method(&mut self, receiver: &Handle, method: &Name, args: Args) -> Flow<Value> {
        let missing = |xobject: &str| fail(format!("XObject {xobject} has no method {method}"));
        match (receiver, method.key()) {
            (Handle::File(number), key) => {
                return match (
                    key,
                    self.file_method(*number, key.strip_prefix('m').unwrap_or(""), args)?,
                ) {
                    // The XObject gives a character as its code, and -1 at the end.
                    ("mreadchar", Some(text)) => Ok(self
                        .vm
                        .platform
                        .encoding()
                        .encode(&text.words()?)
                        .0
                        .first()
                        .map_or(-1, |it| i32::from(*it))
                        .into()),
                    (_, value) => value.map_or_else(|| missing("FileIO"), Ok),
                };
            }
            (Handle::XObject(name), "mnew") if name.key() == "fileio" => {
                return self.new_file(args);
            }
            (Handle::XObject(name), _) if name.key() == "fileio" => return missing("FileIO"),
            _ => {}
        }
        match method.key() {
            "mnew" => return Ok(receiver.clone().into()),
            "misrealdirector" => return Ok(false.into()),
            "mdispose" => {}
            "mmovemouse" => self.queue.push_back(Event::Move(Place::Pixels(
                args.get(0).coordinate()?,
                args.get(1).coordinate()?,
            ))),
            "mleftmousedown" => self.queue.push_back(Event::Down(None)),
            "mleftmouseup" => self.queue.push_back(Event::Up(None)),
            "mscreenshot" => self.screenshot(&args.get(0).words()?)?,
            _ => return missing("UnitTest"),
        }
        self.vm.spend(100)?;
        Ok(Value::Void)
    }

    fn tell(
        &mut self,
        window: &Value,
        block: &mut dyn FnMut(&mut dyn World) -> Flow<()>,
    ) -> Flow<()> {
        let movie = self.movie_of(window)?;
        self.within(movie, |player| block(player))
    }

    fn log(&mut self, line: &str) -> Flow<()> {
        self.logged += line.len() + 1;
        if self.logged > limits::LOG_BYTES {
            return fail(format!(
                "the log is longer than {} MB",
                limits::LOG_BYTES >> 20
            ));
        }
        self.vm.spend(20)?;
        self.host.log(line).map_err(Stop::Output)
    }
}

impl Player<'_> {
    /// Says once where a picture is not what Director would show.
    pub(super) fn warn(&mut self, warning: String) -> Flow<()> {
        if self.warnings.insert(warning.clone()) {
            self.log(&format!("WARNING: {warning}"))
        } else {
            Ok(())
        }
    }

    /// Only the last part of the path counts, so a movie cannot write outside the output folder.
    fn screenshot(&mut self, path: &str) -> Flow<()> {
        let name = path.rsplit(['/', '\\', ':']).next().unwrap_or_default();
        let hidden_or_a_frame =
            name.starts_with('.') || name.bytes().all(|byte| byte.is_ascii_digit());
        if hidden_or_a_frame || name.len() > 200 || name.contains(char::is_control) {
            return fail(format!(
                "{} cannot name a picture: use up to 200 bytes of text that is not a number and has no dot in front",
                Value::from(name).brief()
            ));
        }
        self.screenshots += 1;
        if self.screenshots > limits::NAMED_PICTURES {
            return fail(format!(
                "the movie asks for over {} pictures",
                limits::NAMED_PICTURES
            ));
        }
        self.vm
            .spend(self.movies[super::STAGE].title.size().area() / 64)?;
        self.host.screenshot(name).map_err(Stop::Output)
    }
}

fn describe(of: Option<&Handle>, name: &Name) -> String {
    let of = of.map(|handle| format!(" of {}", Value::from(handle.clone()).brief()));
    format!("the {name}{}", of.unwrap_or_default())
}
