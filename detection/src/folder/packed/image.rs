//! A disc image, whose files are runs of its bytes.

use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::FileExt;

use super::{Members, Reading, damaged};
use crate::folder::{MAX_FILES, StoredFile};
use crate::name;

/// The most that is read of a disc's lists of files, and the most that their paths may take.
pub(super) const MAX_LIST_BYTES: u64 = 64 << 20;

/// An offset in the image, and a length.
pub(super) type Run = (u64, u64);

pub(super) struct Image {
    file: File,
    length: u64,
    path_bytes: u64,
    pub stored: Vec<StoredFile>,
    /// For each stored file, a header that is made here, and the runs that follow it.
    content: Vec<(Vec<u8>, Vec<Run>)>,
}

impl Image {
    pub fn new(file: File) -> io::Result<Self> {
        Ok(Self {
            length: file.metadata()?.len(),
            file,
            path_bytes: 0,
            stored: Vec::new(),
            content: Vec::new(),
        })
    }

    fn check(&self, (offset, length): Run) -> io::Result<()> {
        match length == 0 || offset + length <= self.length {
            true => Ok(()),
            false => Err(damaged("the image is cut short")),
        }
    }

    pub fn bytes(&self, offset: u64, length: u64) -> io::Result<Vec<u8>> {
        self.check((offset, length))?;
        if length > MAX_LIST_BYTES {
            return Err(too_many());
        }
        let mut bytes = vec![0; length as usize];
        self.file.read_exact_at(&mut bytes, offset)?;
        Ok(bytes)
    }

    pub fn add(&mut self, path: String, runs: Vec<Run>) -> io::Result<()> {
        self.push(path, Vec::new(), runs)
    }

    /// A resource fork is given as the AppleDouble file that the detector looks for.
    pub fn add_resources(&mut self, path: &str, finder: &[u8], runs: Vec<Run>) -> io::Result<()> {
        let length: u64 = runs.iter().map(|run| run.1).sum();
        let entries = [9, 50, 32, 2, 82, length as u32].map(u32::to_be_bytes);
        let mut header = [
            &[0, 5, 0x16, 7, 0, 2][..],
            &[0; 19],
            &[2],
            &entries.concat(),
            finder,
        ]
        .concat();
        header.resize(82, 0);
        let (folder, name) = name::split_last(path);
        self.push(format!("{folder}._{name}"), header, runs)
    }

    fn push(&mut self, path: String, header: Vec<u8>, runs: Vec<Run>) -> io::Result<()> {
        runs.iter().try_for_each(|&run| self.check(run))?;
        self.path_bytes += (path.len() + size_of_val(&runs[..])) as u64;
        if self.stored.len() >= MAX_FILES || self.path_bytes > MAX_LIST_BYTES {
            return Err(too_many());
        }
        let size = header.len() as u64 + runs.iter().map(|run| run.1).sum::<u64>();
        self.stored.push(StoredFile { path, size });
        self.content.push((header, runs));
        Ok(())
    }
}

pub(super) fn too_many() -> io::Error {
    damaged("its list of files is over 64 MiB, or has more than 1,000,000")
}

impl Members for Image {
    fn with(&self, file: usize, offset: u64, read: &mut Reading<'_>) -> io::Result<()> {
        let (header, runs) = &self.content[file];
        let skipped = offset.min(header.len() as u64);
        let rest = Runs {
            file: &self.file,
            runs,
            offset: offset - skipped,
        };
        read(&mut header[skipped as usize..].chain(rest))
    }
}

struct Runs<'a> {
    file: &'a File,
    runs: &'a [Run],
    /// From the start of the first run.
    offset: u64,
}

impl Read for Runs<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let [(start, length), rest @ ..] = self.runs {
            if self.offset < *length {
                let count = (length - self.offset).min(buffer.len() as u64);
                self.file
                    .read_exact_at(&mut buffer[..count as usize], start + self.offset)?;
                self.offset += count;
                return Ok(count as usize);
            }
            (self.runs, self.offset) = (rest, self.offset - length);
        }
        Ok(0)
    }
}

/// A big-endian number; 0 past the end.
pub(super) fn number(bytes: &[u8], at: usize, length: usize) -> u64 {
    let digits = bytes.get(at..at + length).unwrap_or_default();
    digits
        .iter()
        .fold(0, |sum, &byte| sum << 8 | u64::from(byte))
}
