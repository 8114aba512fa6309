//! The properties of the movie and the system: `the frame`, `the mouseH`, `the actorList`.

use std::rc::Rc;

use super::input::key_code;
use super::{Player, STAGE};
use crate::lingo::{Flow, Handle, Name, Object, Script, Value};
use crate::movie::Platform;

/// What a movie may set and read back, with its first value. Only those of sound and time-outs have an effect.
const SWITCHES: &[(&str, i32)] = &[
    ("beepon", 0),
    ("buttonstyle", 0),
    ("centerstage", 1),
    ("checkboxaccess", 0),
    ("checkboxtype", 0),
    ("colordepth", 8),
    ("colorqd", 1),
    ("exitlock", 0),
    ("fixstagesize", 0),
    ("fullcolorpermit", 1),
    ("imagedirect", 1),
    ("multisound", 1),
    ("preloadram", 0),
    ("quicktimepresent", 0),
    ("romanlingo", 1),
    ("selend", 0),
    ("selstart", 0),
    ("soundenabled", 1),
    ("soundlevel", 7),
    ("switchcolordepth", 0),
    ("timeoutkeydown", 1),
    ("timeoutlength", 10_800),
    ("timeoutmouse", 1),
    ("timeoutplay", 0),
];

fn first_value(key: &str) -> Option<Value> {
    SWITCHES
        .iter()
        .find(|(own, _)| own.eq_ignore_ascii_case(key))
        .map(|(_, first)| (*first).into())
}

impl Player<'_> {
    pub(super) fn ticks(&self) -> i32 {
        self.settings.clock.ticks(self.vm.rounds)
    }

    pub(super) fn switch(&self, name: &str) -> Value {
        self.kept
            .get(&Name::new(name))
            .cloned()
            .or_else(|| first_value(name))
            .unwrap_or_default()
    }

    pub(super) fn movie_property(&mut self, name: &Name) -> Flow<Option<Value>> {
        if let Some(kept) = self.kept.get(name) {
            return Ok(Some(kept.clone()));
        }
        let (movie, stage) = (self.movie(), &self.movies[STAGE].title.config);
        let title = &movie.title;
        Ok(Some(match name.key() {
            "frame" => movie.frame.into(),
            "lastframe" => title.last_frame().into(),
            "framelabel" => title
                .labels
                .iter()
                .find(|label| label.0 == movie.frame)
                .map_or(0.into(), |label| label.1.as_str().into()),
            "labellist" => title
                .labels
                .iter()
                .flat_map(|label| [&label.1, "\r"])
                .collect::<String>()
                .into(),
            "frametempo" => movie.tempo.into(),
            "framescript" => movie.channels[0]
                .sprite
                .scripts
                .first()
                .map_or(0, |own| own.script.to_number())
                .into(),
            "pausestate" => movie.paused.into(),
            "movie" | "moviename" => title.name.as_str().into(),
            "moviepath" | "pathname" => self.movie_path().into(),
            "number of castmembers" | "number of members" => title
                .members
                .keys()
                .rfind(|id| id.library == 1)
                .map_or(0, |id| id.to_number())
                .into(),
            "number of castlibs" => title.libraries.len().into(),
            "stage" => Handle::Stage.into(),
            "stagecolor" => title.config.stage_colour.into(),
            "stageleft" => stage.stage.left.into(),
            "stagetop" => stage.stage.top.into(),
            "stageright" => stage.stage.right.into(),
            "stagebottom" => stage.stage.bottom.into(),
            "windowlist" => self.window_list().into(),
            "machinetype" => if stage.platform == Platform::Windows {
                256
            } else {
                22
            }
            .into(),
            "ticks" => self.ticks().into(),
            "timer" => self.ticks().saturating_sub(self.timer_start).into(),
            "clickon" => movie.click_on.into(),
            "clickloc" => movie.click_loc.into(),
            "currentspritenum" => self.handling.channel.into(),
            "mouseh" => self.pointer_in(self.current).x.into(),
            "mousev" => self.pointer_in(self.current).y.into(),
            "mouseloc" => self.pointer_in(self.current).into(),
            "mousedown" | "stilldown" => self.poll_button()?.into(),
            "mouseup" => (!self.poll_button()?).into(),
            "rollover" | "mousecast" | "mousemember" => {
                let pointer = self.pointer_in(self.current);
                let over = self
                    .drawing_order(self.current)
                    .into_iter()
                    .rfind(|&n| self.covers(self.current, n, pointer));
                match name.key() {
                    "rollover" => over.unwrap_or(0).into(),
                    _ => over
                        .map_or(-1, |channel| {
                            movie.channels[channel].sprite.member.to_number()
                        })
                        .into(),
                }
            }
            "key" => self
                .devices
                .key
                .map(String::from)
                .unwrap_or_default()
                .into(),
            "shiftdown" => self.devices.key.is_some_and(char::is_uppercase).into(),
            "commanddown" | "controldown" | "optiondown" => false.into(),
            "keycode" => self.devices.key.map_or(0, key_code).into(),
            "rightmousedown" => self.devices.right_down.into(),
            "rightmouseup" => (!self.devices.right_down).into(),
            "colordepth" => stage.depth.into(),
            "memorysize" | "freebytes" | "freeblock" => (16 << 20).into(),
            "mousedownscript" | "mouseupscript" | "keydownscript" | "keyupscript"
            | "timeoutscript" => "".into(),
            "perframehook" | "alerthook" => 0.into(),
            key => {
                return Ok(first_value(key)
                    .or_else(|| self.time_property(key))
                    .or_else(|| {
                        self.settings
                            .clock
                            .formatted(key, self.vm.rounds)
                            .map(Value::from)
                    }));
            }
        }))
    }

    /// Says whether there is such a property to set.
    pub(super) fn set_movie_property(&mut self, name: &Name, value: Value) -> Flow<bool> {
        match name.key() {
            "stagecolor" => {
                self.movie_mut().title.config.stage_colour = value.int()? as u8;
                return Ok(true);
            }
            "timer" => {
                self.timer_start = self.ticks().saturating_sub(value.int()?);
                return Ok(true);
            }
            "mousedownscript" | "mouseupscript" | "keydownscript" | "keyupscript"
            | "timeoutscript" => {
                let source = value.as_str().unwrap_or_default();
                self.vm.spend(source.len())?;
                let script = Script::parse_leniently(&format!("the {name}"), source);
                self.primary
                    .insert(name.clone(), Object::new(Rc::new(script), 0));
            }
            "actorlist" => drop(value.list()?),
            "perframehook" | "alerthook" => {}
            "timeoutlapsed" => {
                self.times.timeout = self.ticks().saturating_sub(value.int()?);
                return Ok(true);
            }
            key if key.starts_with("sound") && first_value(key).is_some() => {
                self.mix().and(value.int().map(drop))?
            }
            key if key.starts_with("timeout") && first_value(key).is_some() => {
                value.int().map(drop)?
            }
            key if first_value(key).is_some() => {}
            _ => return Ok(false),
        }
        self.kept.insert(name.clone(), value);
        Ok(true)
    }

    /// The first movie's folder is the root of a disk, so no log depends on where the files lie.
    fn movie_path(&self) -> String {
        let title = &self.movie().title;
        let (disk, separator) = match title.config.platform {
            Platform::Windows => ("C:\\", "\\"),
            Platform::Mac => ("HD:", ":"),
        };
        title.folder.iter().fold(disk.into(), |path: String, part| {
            path + &part.to_string_lossy() + separator
        })
    }
}
