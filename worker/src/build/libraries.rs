//! Asks the system's loader which shared libraries programs get.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// How many programs one command line names.
const MAX_PROGRAMS: usize = 200;

/// The libraries of some programs, with those that they need in turn.
#[derive(Debug, Default)]
pub(super) struct Libraries {
    pub found: BTreeSet<PathBuf>,
    /// By the name that a program asks for.
    pub missing: BTreeSet<PathBuf>,
}

impl Libraries {
    /// Files that are not dynamically linked programs or libraries are passed over.
    pub fn of<'a>(files: impl IntoIterator<Item = &'a PathBuf>) -> io::Result<Self> {
        // `$ORIGIN` is the folder of a link's target.
        let programs: BTreeSet<PathBuf> = (files.into_iter())
            .filter(|file| super::start_of(file).is_ok_and(|start| start.starts_with(b"\x7fELF")))
            .filter_map(|file| file.canonicalize().ok())
            .collect();
        let mut libraries = Self::default();
        for programs in Vec::from_iter(programs).chunks(MAX_PROGRAMS) {
            // The lab's own LD_LIBRARY_PATH does not reach an engine either.
            let output = Command::new("ldd")
                .args(programs)
                .env_clear()
                .env("PATH", crate::driver::search_path())
                .stdin(Stdio::null())
                .output()?;
            // It exits with 1 for a program that is linked statically.
            if !matches!(output.status.code(), Some(0 | 1)) {
                return Err(io::Error::other(output.status.to_string()));
            }
            libraries.read(&output.stdout);
        }
        Ok(libraries)
    }

    /// Parses lines such as `libz.so.1 => /lib/libz.so.1 (0x7f…)`.
    fn read(&mut self, output: &[u8]) {
        let path = |bytes| Path::new(OsStr::from_bytes(bytes)).to_owned();
        let lines = output.split(|&byte| byte == b'\n');
        for line in lines.filter_map(|line| line.strip_prefix(b"\t")) {
            if let Some(name) = line.strip_suffix(b" => not found") {
                self.missing.insert(path(name));
            } else if let Some(end) = memchr::memmem::rfind(line, b" (0x") {
                let arrow = memchr::memmem::find(&line[..end], b" => ");
                let file = path(&line[arrow.map_or(0, |at| at + 4)..end]);
                self.found.extend(file.is_absolute().then_some(file));
            }
        }
    }
}

/// By its name: `libz.so`, or `libz.so.1.3`.
pub(super) fn is_library(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.ends_with(".so") || name.contains(".so.")
}
