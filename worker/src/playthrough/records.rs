//! Reading what the library reports. It is the engine's to forge, so every size is checked.

use std::io::{self, BufRead, ErrorKind};

use framelab_frames::{MAX_PIXELS, MAX_SIDE, Picture};
use framelab_model::Size;
use framelab_preload::protocol::Record;
use framelab_sound::Format;

/// What the library has reported.
#[derive(Debug)]
#[non_exhaustive]
pub enum Reported<'a> {
    /// A process has started SDL.
    Start,
    Picture(&'a Picture),
    /// The device's number, and its samples.
    Sound(u32, Format, &'a [u8]),
    /// It waits for [`Stream::answer`](super::Stream::answer).
    Pause,
    End,
}

pub(super) struct Records<R> {
    pipe: R,
    payload: Vec<u8>,
    picture: Option<Picture>,
}

impl<R: BufRead> Records<R> {
    pub fn new(pipe: R) -> Self {
        Self {
            pipe,
            payload: Vec::new(),
            picture: None,
        }
    }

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
