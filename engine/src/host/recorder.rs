//! Writes what a play produces: the log, pictures, sound, snapshots and the files that a movie saves.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::Path;

use super::sound_file::SoundFile;
use super::states::States;
use super::{Folder, Output, Screen};
use crate::compositor::{Compositor, Picture, Pixels};
use crate::limits;
use crate::lingo::{Name, Value};
use crate::playback::{File, Host, SOUND_RATE, Scene};

const STATE_FILE: &str = "state.jsonl";

pub struct Recorder<'a> {
    folder: Folder,
    output: &'a Output,
    log: BufWriter<&'a mut dyn Write>,
    state: Option<BufWriter<fs::File>>,
    states: Option<States>,
    sound: Option<SoundFile>,
    compositor: Option<Compositor>,
    /// The last picture and, once it was needed, its PNG. Most frames repeat.
    last: Option<(Picture, Option<Vec<u8>>)>,
    screen: Option<&'a mut dyn Screen>,
    /// Whether the screen lacks the last picture.
    is_unseen: bool,
    /// For a play that has a duration.
    millis: Option<u32>,
}

impl<'a> Recorder<'a> {
    pub fn new(
        folder: Folder,
        output: &'a Output,
        log: &'a mut dyn Write,
        screen: Option<&'a mut dyn Screen>,
    ) -> Self {
        Self {
            folder,
            output,
            log: BufWriter::new(log),
            state: None,
            states: None,
            sound: None,
            compositor: None,
            last: None,
            screen,
            is_unseen: false,
            millis: None,
        }
    }

    /// Makes the output folder. An earlier play's frames are removed from it, lest they pass for this one's.
    pub fn prepare(&mut self, sound: bool) -> io::Result<()> {
        fs::create_dir_all(&self.output.folder)?;
        for name in (1..).map(|number: u64| format!("{number}.png")) {
            match fs::remove_file(self.output.folder.join(name)) {
                Err(error) if error.kind() == ErrorKind::NotFound => break,
                removed => removed?,
            }
        }
        self.sound = sound
            .then(|| SoundFile::create(&self.output.folder))
            .transpose()?;
        if self.output.state {
            self.state = Some(BufWriter::new(fs::File::create(
                self.output.folder.join(STATE_FILE),
            )?));
        }
        Ok(())
    }

    fn update_picture(&mut self) {
        let changed = self
            .compositor
            .as_mut()
            .and_then(Compositor::changed_picture);
        if let Some(picture) =
            changed.filter(|it| self.last.as_ref().is_none_or(|last| last.0 != *it))
        {
            (self.last, self.is_unseen) = (Some((picture, None)), true);
        }
    }

    pub fn finish(&mut self) -> io::Result<()> {
        self.state.as_mut().map_or(Ok(()), Write::flush)?;
        self.sound.as_mut().map_or(Ok(()), SoundFile::flush)?;
        unless_reader_left(self.log.flush())
    }
}

impl Host for Recorder<'_> {
    fn find(&self, folder: &Path, path: &str, endings: &[&str]) -> io::Result<Option<File>> {
        self.folder.find(folder, path, endings)
    }

    fn list(&self, folder: &Path, path: &str) -> Vec<String> {
        self.folder.list(folder, path)
    }

    fn log(&mut self, line: &str) -> io::Result<()> {
        unless_reader_left(writeln!(self.log, "{}", printable(line)))
    }

    fn show(&mut self, scene: Scene) {
        match &mut self.compositor {
            Some(compositor) => compositor.show(scene),
            None => self.compositor = Some(Compositor::new(scene)),
        }
    }

    fn time(&mut self, millis: u32, drew: bool) -> io::Result<()> {
        self.millis = Some(millis);
        if self.screen.is_some() {
            self.finish()?;
            self.update_picture();
        }
        let Some(screen) = &mut self.screen else {
            return Ok(());
        };
        screen.advance(millis)?;
        if let Some((picture, _)) = self.last.as_ref().filter(|_| drew && self.is_unseen) {
            self.is_unseen = false;
            screen.present(
                picture.size.width() as u32,
                picture.size.height() as u32,
                &picture.colours(),
            )?;
        }
        Ok(())
    }

    fn listens(&self, millis: u32) -> bool {
        self.screen.is_some() || self.sound.is_some() && millis < limits::SOUND_FILE_MILLIS
    }

    fn sound(&mut self, millis: u32, frames: &[[i16; 2]]) -> io::Result<()> {
        if let Some(file) = self
            .sound
            .as_mut()
            .filter(|_| millis < limits::SOUND_FILE_MILLIS)
        {
            file.add(millis, frames)?;
        }
        self.screen
            .as_mut()
            .map_or(Ok(()), |screen| screen.sound(millis, SOUND_RATE, frames))
    }

    /// The ending keeps a movie from writing what would pass for a picture of the stage.
    fn save(&mut self, name: &str, content: Option<&[u8]>) -> io::Result<()> {
        let file = self.output.folder.join(format!("{name}.saved"));
        fs::write(&file, content.unwrap_or_default())?;
        content.map_or_else(|| fs::remove_file(file), |_| Ok(()))
    }

    fn frame(&mut self, number: u32, globals: &BTreeMap<Name, Value>) -> io::Result<()> {
        if let Some(state) = &mut self.state {
            let mut room = limits::SNAPSHOT_BYTES;
            let entry = |(name, value): (&Name, &Value)| {
                (name.written().to_owned(), value.to_json(0, &mut room))
            };
            let globals = serde_json::Value::from_iter(globals.iter().map(entry));
            let time = self
                .millis
                .map(|it| format!(r#" "millis": {it},"#))
                .unwrap_or_default();
            writeln!(
                state,
                r#"{{"frame": {number},{time} "globals": {globals}}}"#
            )?;
        }
        if self.screen.is_none() {
            self.screenshot(&number.to_string())?;
        }
        // A play that is killed has then logged all that its pictures show.
        self.finish()
    }

    fn state(&mut self, state: serde_json::Value, millis: u32, picture: u32) -> io::Result<()> {
        let states = match &mut self.states {
            Some(states) => states,
            None => self.states.insert(States::create(&self.output.folder)?),
        };
        states.add(state, millis, picture)
    }

    fn screenshot(&mut self, name: &str) -> io::Result<()> {
        self.update_picture();
        let png = match &mut self.last {
            Some((_, Some(png))) => png,
            Some((picture, png)) => png.insert(encode(picture)?),
            None => return Ok(()),
        };
        let file = self.output.folder.join(format!("{name}.png"));
        fs::write(&file, png)?;
        if self.output.log_frames {
            self.log(&format!("Wrote {}", file.display()))?;
        }
        Ok(())
    }
}

pub(super) fn encode(picture: &Picture) -> io::Result<Vec<u8>> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(
        &mut file,
        picture.size.width() as u32,
        picture.size.height() as u32,
    );
    let bytes = match &picture.pixels {
        Pixels::Indexed(indices, palette) => {
            encoder.set_color(png::ColorType::Indexed);
            encoder.set_palette(palette.colours().as_flattened());
            indices
        }
        Pixels::Direct(colours) => {
            encoder.set_color(png::ColorType::Rgb);
            colours.as_flattened()
        }
    };
    encoder.set_compression(png::Compression::Fastest);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(bytes)?;
    writer.finish()?;
    Ok(file)
}

/// Control characters are escaped, so that a movie's text can neither forge a line nor drive a terminal.
pub fn printable(line: &str) -> Cow<'_, str> {
    if !line.contains(char::is_control) {
        return line.into();
    }
    let escaped = |character: char| match character {
        control if control.is_control() => control.escape_default().to_string(),
        plain => plain.to_string(),
    };
    line.chars().map(escaped).collect::<String>().into()
}

/// `framelab play … | head` still writes its pictures.
fn unless_reader_left(written: io::Result<()>) -> io::Result<()> {
    written.or_else(|error| {
        if error.kind() == ErrorKind::BrokenPipe {
            Ok(())
        } else {
            Err(error)
        }
    })
}
