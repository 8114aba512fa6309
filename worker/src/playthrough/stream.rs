//! The lab's end of the pipe from the library. What comes through it is the engine's to forge, so
//! every size is checked.

use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::path::Path;

use framelab_frames::{MAX_PIXELS, MAX_SIDE, Picture};
use framelab_input::Script;
use framelab_model::Size;
use framelab_preload::protocol::{self, Record};
use framelab_sound::Format;
use rustix::fs::{CWD, Mode, OFlags};

use super::PlaySetup;
use crate::Layout;

/// With room for a few pictures, the engine seldom waits for the lab.
const PIPE_BYTES: usize = 1 << 20;

/// What the library has reported.
#[derive(Debug)]
#[non_exhaustive]
pub enum Reported<'a> {
    /// A process has started SDL.
    Start,
    Picture(&'a Picture),
    /// The device's number, and its samples.
    Sound(u32, Format, &'a [u8]),
    /// It waits for [`Stream::answer`].
    Pause,
    End,
}

/// The records of one play.
pub struct Stream {
    pipe: BufReader<File>,
    answers: Option<File>,
    payload: Vec<u8>,
    picture: Option<Picture>,
}

fn make_pipe(path: &Path, access: OFlags) -> io::Result<File> {
    rustix::fs::mkfifoat(CWD, path, Mode::RUSR | Mode::WUSR)?;
    let pipe = rustix::fs::open(
        path,
        access | OFlags::NONBLOCK | OFlags::CLOEXEC,
        Mode::empty(),
    )?;
    rustix::io::ioctl_fionbio(&pipe, false)?;
    Ok(pipe.into())
}

impl Stream {
    /// Makes the pipes, in a folder that [`PlaySetup::apply`] has asked for. The stream does not
    /// end before the file that comes with it is dropped, which is to be done when the engine is gone.
    pub fn open(setup: &PlaySetup, layout: &Layout) -> io::Result<(Self, File)> {
        let folder = PlaySetup::folder(layout);
        let path = folder.join(protocol::STREAM_FILE);
        let pipe = make_pipe(&path, OFlags::RDONLY)?;
        let _ = rustix::pipe::fcntl_setpipe_size(&pipe, PIPE_BYTES);
        let answers = setup
            .is_live
            .then(|| make_pipe(&folder.join(protocol::LIVE_FILE), OFlags::RDWR));
        let stream = Self {
            pipe: BufReader::with_capacity(32 << 10, pipe),
            answers: answers.transpose()?,
            payload: Vec::new(),
            picture: None,
        };
        Ok((stream, File::options().write(true).open(path)?))
    }

    /// The next report and its time; none at the end. An engine that dies leaves half a record.
    pub fn read(&mut self) -> io::Result<Option<(u32, Reported<'_>)>> {
        loop {
            if self.pipe.fill_buf()?.is_empty() {
                return Ok(None);
            }
            let (record, millis) = match Record::read(&mut self.pipe, &mut self.payload) {
                Err(error) if error.kind() == ErrorKind::UnexpectedEof => return Ok(None),
                read => read?,
            };
            let reported = match record {
                Record::Start => Reported::Start,
                Record::Rows { width, height, top } => {
                    sized(&mut self.picture, Size { width, height })?.set_rows(top, &self.payload);
                    continue;
                }
                Record::Spans { width, height } => {
                    set_spans(
                        sized(&mut self.picture, Size { width, height })?,
                        &self.payload,
                    )?;
                    continue;
                }
                Record::Picture => {
                    Reported::Picture(self.picture.as_ref().ok_or(ErrorKind::InvalidData)?)
                }
                Record::Sound {
                    device,
                    rate,
                    channels,
                    format,
                } => {
                    let unknown = |_| {
                        io::Error::other(format!(
                            "its sound has an unknown format: {format:#x}, {channels} channels, {rate} Hz"
                        ))
                    };
                    Reported::Sound(
                        device,
                        Format::new(rate, channels, format).map_err(unknown)?,
                        &self.payload,
                    )
                }
                Record::Pause => Reported::Pause,
                Record::End => Reported::End,
                _ => {
                    return Err(io::Error::other(String::from_utf8_lossy(
                        &self.payload[..self.payload.len().min(200)],
                    )));
                }
            };
            return Ok(Some((millis, reported)));
        }
    }

    /// Lets a live play go on, with what the player has done.
    pub fn answer(&mut self, input: &Script) -> io::Result<()> {
        let mut bytes = Vec::new();
        protocol::write_actions(&super::plan::actions(input), &mut bytes);
        self.answers
            .as_ref()
            .ok_or(ErrorKind::Unsupported)?
            .write_all(&bytes)
    }
}

/// The picture so far, or a black one if that has another size.
fn sized(picture: &mut Option<Picture>, size: Size) -> io::Result<&mut Picture> {
    let area = u64::from(size.width) * u64::from(size.height);
    if size.width.max(size.height) > MAX_SIDE || !(1..=MAX_PIXELS).contains(&area) {
        return Err(io::Error::other(format!(
            "its window is past the limit of {MAX_SIDE} a side or {MAX_PIXELS} pixels"
        )));
    }
    picture.take_if(|picture| picture.size() != size);
    Ok(picture.get_or_insert_with(|| Picture::from_fn(size, |_, _| [0, 0, 0, 255])))
}

fn set_spans(picture: &mut Picture, spans: &[u8]) -> io::Result<()> {
    let mut words = spans.as_chunks().0;
    while let [start, length, rest @ ..] = words {
        let span = rest.split_at_checked(u32::from_le_bytes(*length) as usize);
        let (span, next) = span.ok_or(ErrorKind::InvalidData)?;
        picture.set_pixels(u32::from_le_bytes(*start) as usize, span.as_flattened());
        words = next;
    }
    Ok(())
}
