//! The lab's end of the pipes to the library.

use std::fs::File;
use std::io::{self, BufReader, ErrorKind, Write};
use std::path::Path;

use framelab_input::Script;
use framelab_preload::protocol;
use rustix::fs::{CWD, Mode, OFlags};

use super::PlaySetup;
use super::records::{Records, Reported};
use crate::Layout;

/// With room for a few pictures, the engine seldom waits for the lab.
const PIPE_BYTES: usize = 1 << 20;

/// The records of one play.
pub struct Stream {
    records: Records<BufReader<File>>,
    answers: Option<File>,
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
            records: Records::new(BufReader::with_capacity(32 << 10, pipe)),
            answers: answers.transpose()?,
        };
        Ok((stream, File::options().write(true).open(path)?))
    }

    /// The next report and its time; none at the end. An engine that dies leaves half a record.
    pub fn read(&mut self) -> io::Result<Option<(u32, Reported<'_>)>> {
        self.records.read()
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
