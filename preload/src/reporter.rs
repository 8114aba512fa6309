//! The library's side of the protocol, for an engine that keeps its own clock: the built-in one, or a page.

use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use crate::protocol::{self, Action, MOMENT_END, MOMENT_MILLIS, MOMENT_START, Record, Status};

/// Reports one play to the lab.
pub struct Reporter {
    folder: PathBuf,
    stream: File,
    status: File,
    millis: u32,
    last_mark: u32,
}

impl Reporter {
    /// None unless the lab started this process for a playthrough.
    pub fn from_env() -> io::Result<Option<Self>> {
        let Some(folder) = std::env::var_os(protocol::FOLDER_VARIABLE).map(PathBuf::from) else {
            return Ok(None);
        };
        // A command that `repro` printed has no lab to report to.
        if !folder.join(protocol::STREAM_FILE).exists() {
            return Ok(None);
        }
        let open = |name| File::options().write(true).open(folder.join(name));
        let mut reporter = Self {
            stream: open(protocol::STREAM_FILE)?,
            status: open(protocol::STATUS_FILE)?,
            folder: folder.clone(),
            millis: 0,
            last_mark: 0,
        };
        for word in [Status::IsLoaded, Status::HasHold, Status::TakesInput] {
            reporter.set(word, 1)?;
        }
        reporter.send(Record::Start, &[])?;
        Ok(Some(reporter))
    }

    fn set(&self, word: Status, value: u32) -> io::Result<()> {
        self.status
            .write_all_at(&value.to_ne_bytes(), word as u64 * 4)
    }

    fn send(&mut self, record: Record, payload: &[u8]) -> io::Result<()> {
        let mut bytes = Vec::new();
        record.write(self.millis, payload.len(), &mut bytes);
        self.stream.write_all(&bytes)?;
        self.stream.write_all(payload)
    }

    /// Moves the clock on. All that was logged before must have been flushed.
    pub fn advance(&mut self, millis: u32) -> io::Result<()> {
        self.millis = millis;
        if millis >= self.last_mark + MOMENT_MILLIS {
            self.last_mark = millis;
            io::stderr().write_all(format!("{MOMENT_START}{millis}{MOMENT_END}").as_bytes())?;
        }
        self.set(Status::Millis, millis)
    }

    /// The pixels are red, green and blue, in rows from the top.
    pub fn picture(&mut self, width: u32, height: u32, pixels: &[[u8; 3]]) -> io::Result<()> {
        let pixels: Vec<_> = pixels
            .iter()
            .map(|&[red, green, blue]| [blue, green, red, 0])
            .collect();
        self.send(
            Record::Rows {
                width,
                height,
                top: 0,
            },
            pixels.as_flattened(),
        )?;
        self.send(Record::Picture, &[])
    }

    /// A picture that differs from the last in these [spans](Record::Spans).
    pub fn spans(
        &mut self,
        millis: u32,
        (width, height): (u32, u32),
        spans: &[u8],
    ) -> io::Result<()> {
        self.millis = millis;
        self.send(Record::Spans { width, height }, spans)?;
        self.send(Record::Picture, &[])
    }

    /// Left and right samples that start to sound at `millis`, which is not before the last record.
    pub fn sound(&mut self, millis: u32, rate: u32, frames: &[[i16; 2]]) -> io::Result<()> {
        let bytes: Vec<_> = frames
            .as_flattened()
            .iter()
            .flat_map(|it| it.to_le_bytes())
            .collect();
        self.samples(millis, 1, rate, &bytes)
    }

    /// As [`Self::sound`], for one of several devices, as little-endian bytes.
    pub fn samples(&mut self, millis: u32, device: u32, rate: u32, bytes: &[u8]) -> io::Result<()> {
        const SIGNED_16_LITTLE_ENDIAN: protocol::SampleFormat = 0x8010;
        self.millis = millis;
        self.send(
            Record::Sound {
                device,
                rate,
                channels: 2,
                format: SIGNED_16_LITTLE_ENDIAN,
            },
            bytes,
        )
    }

    /// In a live play: waits for what the person has done by now.
    pub fn pause(&mut self) -> io::Result<Vec<(u32, Action)>> {
        self.send(Record::Pause, &[])?;
        protocol::read_actions(&mut File::open(self.folder.join(protocol::LIVE_FILE))?)
    }

    /// Says why the play cannot go on.
    pub fn refuse(&mut self, reason: &str) -> io::Result<()> {
        self.send(Record::Refusal, reason.as_bytes())
    }

    /// Says that the play has lasted as long as it should.
    pub fn end(&mut self) -> io::Result<()> {
        self.send(Record::End, &[])
    }
}
