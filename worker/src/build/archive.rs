//! Unpacks a build. An archive is untrusted: nothing in it may reach outside its folder.

use std::cell::Cell;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{OpenOptionsExt, symlink};
use std::path::{Component, Path, PathBuf};

use framelab_model::Digest;
use tar::EntryType;

use super::{BuildError, plain_path};

const MAX_BYTES: u64 = 16 << 30;
const MAX_ENTRIES: usize = 200_000;
const MAX_LINK_LENGTH: u64 = 4096;
/// What describes a tar entry, such as its long name, is read into memory.
const MAX_HEADER_BYTES: u64 = 1 << 20;

#[derive(Debug, Clone, Copy)]
pub(super) enum Format {
    Tar,
    TarGzip,
    TarXz,
    TarZstd,
    Zip,
}

impl Format {
    /// By the start of the file, since a downloaded build may have any name.
    pub fn of(start: &[u8]) -> Option<Self> {
        match start {
            [0x1f, 0x8b, ..] => Some(Self::TarGzip),
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Some(Self::TarXz),
            // `pzstd` starts with a frame that is to be skipped.
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
                Some(Self::TarZstd)
            }
            [b'P', b'K', 3, 4, ..] => Some(Self::Zip),
            [b'#', b'!', ..] | [0x7f, b'E', b'L', b'F', ..] => None,
            _ => (start.get(257..262) == Some(b"ustar")).then_some(Self::Tar),
        }
    }
}

/// The folder under `cache` that holds an archive's content. It appears whole or not at all.
pub(super) fn unpacked(
    archive: &Path,
    format: Format,
    cache: &Path,
    digest: Digest,
) -> Result<PathBuf, BuildError> {
    let unwritable = |source| BuildError::Cache {
        path: cache.to_owned(),
        source,
    };
    fs::create_dir_all(cache).map_err(unwritable)?;
    let cache = cache.canonicalize().map_err(unwritable)?;
    let folder = cache.join(digest.to_string());
    if folder.is_dir() {
        return Ok(folder);
    }
    let partial = tempfile::tempdir_in(&cache).map_err(unwritable)?;
    unpack(archive, format, partial.path()).map_err(|error| match error.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => unwritable(error),
        _ => BuildError::BadArchive {
            path: archive.to_owned(),
            reason: error.to_string(),
        },
    })?;
    match fs::rename(partial.path(), &folder) {
        // Another command may have been quicker.
        Err(error) if !folder.is_dir() => Err(unwritable(error)),
        _ => Ok(folder),
    }
}

/// Many archives wrap everything in one folder, such as `scummvm-2.9.0/`.
pub(super) fn top_folder(root: PathBuf, exe: &str) -> PathBuf {
    let entries = fs::read_dir(&root).into_iter().flatten().flatten();
    match entries.take(2).collect::<Vec<_>>().as_slice() {
        [only]
            if !root.join(exe).is_file()
                && (only.path().join(exe).is_file()
                    || only.path().is_dir() && super::web_entry(&only.path()).is_some()) =>
        {
            only.path()
        }
        _ => root,
    }
}

fn unpack(archive: &Path, format: Format, root: &Path) -> io::Result<()> {
    let file = BufReader::new(File::open(archive)?);
    let mut folder = Folder {
        root,
        links: Vec::new(),
        bytes: 0,
        entries: 0,
    };
    match format {
        Format::Tar => untar(file, &mut folder),
        Format::TarGzip => untar(flate2::bufread::MultiGzDecoder::new(file), &mut folder),
        Format::TarXz => untar(lzma_rust2::XzReader::new(file, true), &mut folder),
        Format::TarZstd => untar(zstd::Decoder::with_buffer(file)?, &mut folder),
        Format::Zip => unzip(file, &mut folder),
    }?;
    folder.make_links()
}

/// A stream that fails once it has given so many bytes.
struct Rationed<'a, R> {
    stream: R,
    left: &'a Cell<u64>,
}

impl<R: Read> Read for Rationed<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.left.get() == 0 {
            let most = MAX_HEADER_BYTES >> 20;
            return Err(io::Error::other(format!(
                "an entry's name or header is over {most} MiB"
            )));
        }
        let count = self.stream.by_ref().take(self.left.get()).read(buffer)?;
        self.left.set(self.left.get() - count as u64);
        Ok(count)
    }
}

fn untar(stream: impl Read, folder: &mut Folder<'_>) -> io::Result<()> {
    let left = Cell::new(0);
    let mut archive = tar::Archive::new(Rationed {
        stream,
        left: &left,
    });
    let mut entries = archive.entries()?;
    let next = || {
        left.set(MAX_HEADER_BYTES);
        let entry = entries.next();
        left.set(u64::MAX);
        entry
    };
    for entry in std::iter::from_fn(next) {
        let mut entry = entry?;
        let kind = entry.header().entry_type();
        if kind == EntryType::XGlobalHeader {
            continue;
        }
        let path = folder.admit(&entry.path()?)?;
        let target = entry.link_name()?.unwrap_or_default().into_owned();
        let is_executable = entry.header().mode()? & 0o111 != 0;
        match kind {
            EntryType::Directory => fs::create_dir_all(folder.root.join(path))?,
            EntryType::Symlink => folder.links.push((path, target)),
            EntryType::Link => {
                let original = plain_path(&target).ok_or_else(|| leads_out(&path))?;
                let original = folder.root.join(original);
                // tar writes a file that was named twice as a link to itself.
                if original != folder.root.join(&path) {
                    folder.write(&path, File::open(original)?, is_executable)?;
                }
            }
            EntryType::Regular | EntryType::Continuous | EntryType::GNUSparse => {
                let size = entry.size();
                if folder.write(&path, &mut entry, is_executable)? < size {
                    return Err(io::Error::other(format!("it is cut short in {path:?}")));
                }
            }
            _ => return Err(io::Error::other(format!("{path:?} is a device or a pipe"))),
        }
    }
    // The checksum of a compressed stream comes after the last entry.
    io::copy(&mut archive.into_inner().take(MAX_BYTES), &mut io::sink()).map(drop)
}

fn unzip(file: BufReader<File>, folder: &mut Folder<'_>) -> io::Result<()> {
    let mut archive = zip::ZipArchive::new(file)?;
    for index in 0..archive.len() {
        let mut entry = archive.by_index(index)?;
        let path = folder.admit(OsStr::from_bytes(entry.name_raw()).as_ref())?;
        if entry.is_dir() {
            fs::create_dir_all(folder.root.join(path))?;
        } else if entry.is_symlink() {
            let mut target = Vec::new();
            entry.take(MAX_LINK_LENGTH).read_to_end(&mut target)?;
            folder.links.push((path, OsStr::from_bytes(&target).into()));
        } else {
            // Many tools that write zip files drop the mode, so the content decides too.
            let is_marked = entry.unix_mode().is_some_and(|mode| mode & 0o111 != 0);
            let mut start = Vec::new();
            entry.by_ref().take(4).read_to_end(&mut start)?;
            let is_program = start.starts_with(b"#!") || start == b"\x7fELF";
            folder.write(&path, start.chain(entry), is_marked || is_program)?;
        }
    }
    Ok(())
}

fn leads_out(path: &Path) -> io::Error {
    io::Error::other(format!("{path:?} leads outside the archive"))
}

/// The folder being filled. Links are made last, so that no file is written through one.
struct Folder<'a> {
    root: &'a Path,
    links: Vec<(PathBuf, PathBuf)>,
    bytes: u64,
    entries: usize,
}

impl Folder<'_> {
    fn admit(&mut self, path: &Path) -> io::Result<PathBuf> {
        self.entries += 1;
        if self.entries > MAX_ENTRIES {
            return Err(io::Error::other(format!(
                "it has more than {MAX_ENTRIES} entries"
            )));
        }
        plain_path(path).ok_or_else(|| leads_out(path))
    }

    fn write(&mut self, path: &Path, content: impl Read, is_executable: bool) -> io::Result<u64> {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap_or(self.root))?;
        let mode = if is_executable { 0o755 } else { 0o644 };
        let mut file = File::options()
            .write(true)
            .create(true)
            .truncate(true)
            .mode(mode)
            .open(path)?;
        let size = io::copy(&mut content.take(MAX_BYTES - self.bytes + 1), &mut file)?;
        self.bytes += size;
        if self.bytes > MAX_BYTES {
            return Err(io::Error::other(format!(
                "it holds more than {} GiB",
                MAX_BYTES >> 30
            )));
        }
        Ok(size)
    }

    fn make_links(self) -> io::Result<()> {
        for (path, target) in &self.links {
            let mut above = path.ancestors().skip(1);
            if !stays_inside(path, target) || above.any(|part| self.root.join(part).is_symlink()) {
                return Err(leads_out(path));
            }
            let link = self.root.join(path);
            fs::create_dir_all(link.parent().unwrap_or(self.root))?;
            symlink(target, link)
                .map_err(|error| io::Error::new(error.kind(), format!("{path:?}: {error}")))?;
        }
        Ok(())
    }
}

/// A target may have `..` only at its start, through the link's own real folders. A later `..` could
/// follow another link, and lead anywhere.
fn stays_inside(link: &Path, target: &Path) -> bool {
    let parts = || {
        target
            .components()
            .filter(|part| *part != Component::CurDir)
    };
    let climbs = parts()
        .take_while(|part| *part == Component::ParentDir)
        .count();
    climbs < link.components().count()
        && parts()
            .skip(climbs)
            .all(|part| matches!(part, Component::Normal(_)))
}
