//! The lab's own window, on X11.

use std::error::Error as StdError;
use std::thread;
use std::time::{Duration, Instant};

use framelab_frames::Picture;
use framelab_input::{Button, Command, Place};
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    AtomEnum, ButtonPressEvent, ConfigureWindowAux, ConnectionExt as _, CreateGCAux,
    CreateWindowAux, EventMask, ImageFormat, KeyButMask, KeyPressEvent, PropMode, WindowClass,
};
use x11rb::rust_connection::RustConnection;
use x11rb::wrapper::ConnectionExt as _;

use super::keys;
use crate::{Refusal, Result};

/// A narrower picture is shown at a multiple of its size.
const MIN_WIDTH: u32 = 640;
const DEPTH: u8 = 24;
/// A request of this size is within every server's limit.
const STRIP_BYTES: usize = 200_000;
/// A play that is further behind real time than this does not try to catch up.
const MAX_LAG: Duration = Duration::from_millis(200);

type Drawn<T = ()> = std::result::Result<T, Box<dyn StdError>>;

pub(super) struct Window {
    display: RustConnection,
    id: u32,
    context: u32,
    picture: Option<Picture>,
    /// Whether the screen lacks that picture.
    is_stale: bool,
    is_closed: bool,
    /// A moment of real time, and the time on the lab's clock that goes with it.
    pace: Option<(Instant, u32)>,
}

impl Window {
    pub(super) fn open(title: &str) -> Result<Self> {
        let window = Self::create().map_err(|error| Refusal::NoDisplay {
            cause: error.to_string(),
        })?;
        window.set_title(title);
        Ok(window)
    }

    fn create() -> Drawn<Self> {
        let (display, screen) = x11rb::connect(None)?;
        let screen = &display.setup().roots[screen];
        if screen.root_depth != DEPTH {
            return Err(format!("the display has {} bits", screen.root_depth).into());
        }
        let (id, context) = (display.generate_id()?, display.generate_id()?);
        let events = EventMask::EXPOSURE
            | EventMask::STRUCTURE_NOTIFY
            | EventMask::KEY_PRESS
            | EventMask::KEY_RELEASE
            | EventMask::BUTTON_PRESS
            | EventMask::BUTTON_RELEASE
            | EventMask::POINTER_MOTION;
        let settings = CreateWindowAux::new()
            .background_pixel(screen.black_pixel)
            .event_mask(events);
        let class = WindowClass::INPUT_OUTPUT;
        display
            .create_window(
                DEPTH,
                id,
                screen.root,
                0,
                0,
                640,
                480,
                0,
                class,
                screen.root_visual,
                &settings,
            )?
            .check()?;
        display.create_gc(context, id, &CreateGCAux::new())?;
        let atom = |name: &str| -> Drawn<u32> {
            Ok(display.intern_atom(false, name.as_bytes())?.reply()?.atom)
        };
        let (protocols, close) = (atom("WM_PROTOCOLS")?, atom("WM_DELETE_WINDOW")?);
        display.change_property32(PropMode::REPLACE, id, protocols, AtomEnum::ATOM, &[close])?;
        display.map_window(id)?;
        Ok(Self {
            display,
            id,
            context,
            picture: None,
            is_stale: false,
            is_closed: false,
            pace: None,
        })
    }

    pub(super) fn set_title(&self, title: &str) {
        let title = title.replace(|it: char| !it.is_ascii() || it.is_control(), "?");
        let _ = self.display.change_property8(
            PropMode::REPLACE,
            self.id,
            AtomEnum::WM_NAME,
            AtomEnum::STRING,
            title.as_bytes(),
        );
        let _ = self.display.flush();
    }

    fn scale(&self) -> u32 {
        self.picture
            .as_ref()
            .map_or(1, |it| (MIN_WIDTH / it.size().width).clamp(1, 4))
    }

    /// It is drawn at the next wait.
    pub(super) fn show(&mut self, picture: &Picture) {
        let (before, size) = (self.picture.replace(picture.clone()), picture.size());
        self.is_stale = true;
        if before.is_none_or(|before| before.size() != size) {
            let size = ConfigureWindowAux::new()
                .width(size.width * self.scale())
                .height(size.height * self.scale());
            self.is_closed |= self.display.configure_window(self.id, &size).is_err();
        }
    }

    fn draw(&self) -> Drawn {
        let Some(picture) = &self.picture else {
            return Ok(());
        };
        let (scale, width) = (self.scale() as usize, picture.size().width as usize);
        let mut bytes = Vec::with_capacity(picture.pixels().len() * scale * scale * 4);
        for row in picture.pixels().chunks(width) {
            let start = bytes.len();
            for &[red, green, blue, _] in row {
                (0..scale).for_each(|_| bytes.extend_from_slice(&[blue, green, red, 0]));
            }
            let row = start..bytes.len();
            (1..scale).for_each(|_| bytes.extend_from_within(row.clone()));
        }
        let row_bytes = width * scale * 4;
        let rows = (STRIP_BYTES / row_bytes).max(1);
        for (strip, top) in bytes.chunks(rows * row_bytes).zip((0..).step_by(rows)) {
            let (width, height) = ((width * scale) as u16, (strip.len() / row_bytes) as u16);
            self.display.put_image(
                ImageFormat::Z_PIXMAP,
                self.id,
                self.context,
                width,
                height,
                0,
                top,
                0,
                DEPTH,
                strip,
            )?;
        }
        Ok(self.display.flush()?)
    }

    /// Waits until real time has caught up with the lab's clock, and gives what the player did
    /// meanwhile. None once the window is closed.
    pub(super) fn wait_until(&mut self, millis: u32) -> Option<Vec<Command>> {
        if std::mem::take(&mut self.is_stale) {
            self.is_closed |= self.draw().is_err();
        }
        let (start, start_millis) = *self.pace.get_or_insert((Instant::now(), millis));
        let due = start + Duration::from_millis(millis.saturating_sub(start_millis).into());
        thread::sleep(due.saturating_duration_since(Instant::now()));
        if due.elapsed() > MAX_LAG {
            self.pace = Some((Instant::now(), millis));
        }
        self.commands().ok().filter(|_| !self.is_closed)
    }

    fn commands(&mut self) -> Drawn<Vec<Command>> {
        let mut commands = Vec::new();
        let mut released_at = None;
        while let Some(event) = self.display.poll_for_event()? {
            let just_released = released_at.take();
            match event {
                Event::Expose(_) => self.is_stale = true,
                Event::ClientMessage(_) | Event::DestroyNotify(_) => self.is_closed = true,
                Event::MotionNotify(event) => {
                    commands.pop_if(|last| matches!(last, Command::Move(_)));
                    commands.push(Command::Move(self.place(event.event_x, event.event_y)));
                }
                Event::ButtonPress(event) => commands.extend(self.button(&event, true)),
                Event::ButtonRelease(event) => commands.extend(self.button(&event, false)),
                // A key that is held comes up and goes down again at one time.
                Event::KeyPress(event) if just_released == Some((event.time, event.detail)) => {
                    drop(commands.pop())
                }
                Event::KeyPress(event) => commands.extend(self.key(&event, true)?),
                Event::KeyRelease(event) => {
                    let release = self.key(&event, false)?;
                    released_at = (!release.is_empty()).then_some((event.time, event.detail));
                    commands.extend(release);
                }
                _ => {}
            }
        }
        Ok(commands)
    }

    fn place(&self, x: i16, y: i16) -> Place {
        let scale = self.scale() as i32;
        Place::Pixels(
            i32::from(x).div_euclid(scale),
            i32::from(y).div_euclid(scale),
        )
    }

    fn button(&self, event: &ButtonPressEvent, is_down: bool) -> Option<Command> {
        let button = match event.detail {
            1 => Button::Left,
            2 => Button::Middle,
            3 => Button::Right,
            4 | 5 if is_down => {
                return Some(Command::Wheel(if event.detail == 4 { 1 } else { -1 }));
            }
            _ => return None,
        };
        let command = if is_down { Command::Down } else { Command::Up };
        Some(command(button, self.place(event.event_x, event.event_y)))
    }

    fn key(&self, event: &KeyPressEvent, is_down: bool) -> Drawn<Vec<Command>> {
        let symbols = self
            .display
            .get_keyboard_mapping(event.detail, 1)?
            .reply()?
            .keysyms;
        let symbol = |level: usize| symbols.get(level).copied().filter(|&it| it != 0);
        let command = if is_down {
            Command::KeyDown
        } else {
            Command::KeyUp
        };
        let key = symbol(0).and_then(keys::key).map(command);
        let types = is_down
            && !event
                .state
                .intersects(KeyButMask::CONTROL | KeyButMask::MOD1);
        let typed = symbol(event.state.contains(KeyButMask::SHIFT).into())
            .or(symbol(0))
            .and_then(keys::character);
        let text = typed.filter(|_| types).map(|it| Command::Text(it.into()));
        Ok(key.into_iter().chain(text).collect())
    }
}
