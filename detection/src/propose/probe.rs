//! What a few bytes say of one file: whether it is a projector, and of which Director.

use crate::folder::{Extent, FileError, Folder, if_present};
use crate::mac::{ResourceFork, Tag, array};
use crate::name;

/// What a file is, the likeliest to be launched first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    /// A program that bears Director's marks.
    Projector,
    Program,
    Movie,
    Other,
}

#[derive(Debug, Clone)]
pub(super) struct Probe {
    pub role: Role,
    pub is_mac: bool,
    pub version: Option<u16>,
    pub has_data: bool,
    /// Why it has no resources, if it has none.
    pub no_resources: Option<String>,
    /// Whether it has a container that gave no resources.
    pub has_bad_container: bool,
}

/// The decoded, lower-case extension; empty if there is none, as in `Myst 1.0`.
pub(super) fn extension(path: &str) -> String {
    let name = name::decode(name::split_last(path).1);
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    let is_extension = (2..=4).contains(&extension.len())
        && extension.bytes().all(|byte| byte.is_ascii_alphanumeric())
        && extension.starts_with(|c: char| c.is_ascii_alphabetic());
    if is_extension {
        extension.to_ascii_lowercase()
    } else {
        String::new()
    }
}

pub(super) fn is_movie_name(path: &str) -> bool {
    matches!(extension(path).as_str(), "dir" | "dxr" | "dcr" | "mmm")
}

pub(super) fn probe(folder: &Folder, path: &str) -> Result<Probe, FileError> {
    let mut has_bad_container = false;
    let (fork, no_resources) = match folder.resource_fork(path) {
        Ok(fork) if fork.data.length > 0 => (Some(fork), None),
        Ok(_) => (
            None,
            Some(format!("the resource fork of {path:?} is empty")),
        ),
        Err(error) => {
            let FileError::NoResourceFork { reasons, .. } = &error else {
                return Err(error);
            };
            has_bad_container = !reasons.is_empty();
            (None, Some(error.to_string()))
        }
    };
    let data = if_present(folder.data_fork(path))?;
    let head = data
        .map(|data| folder.read(data, 0, 32))
        .transpose()?
        .unwrap_or_default();
    let mut probe = Probe {
        role: Role::Other,
        is_mac: fork.is_some(),
        version: None,
        has_data: !head.is_empty(),
        no_resources,
        has_bad_container,
    };
    let is_program = fork
        .as_ref()
        .and_then(|it| it.finder)
        .is_some_and(|it| &it.file_type == b"APPL");
    if let Some(data) = data
        && extension(path) == "exe"
        && !is_program
    {
        probe.is_mac = false;
        probe.version = windows_projector(folder, data)?;
        probe.role = probe.version.map_or(Role::Program, |_| Role::Projector);
        return Ok(probe);
    }
    // A PowerPC projector's data fork opens with its tag; a 68k one's is a movie marked `APPL`.
    if let Some(version) = array(&head, 0).and_then(projector_version) {
        (probe.role, probe.is_mac, probe.version) = (Role::Projector, true, Some(version));
    } else if head.starts_with(b"RIFX") || head.starts_with(b"XFIR") {
        let is_projector = is_program || array(&head, 8) == Some(*b"APPL");
        probe.role = if is_projector {
            Role::Projector
        } else {
            Role::Movie
        };
        probe.is_mac |= is_projector || (head.starts_with(b"RIFX") && extension(path).is_empty());
        probe.version = movie_version(&head);
    } else if head.starts_with(b"Joy!peff") {
        (probe.role, probe.is_mac) = (Role::Program, true);
    } else if is_movie_name(path) {
        probe.role = Role::Movie;
        probe.version = (extension(path) == "mmm").then_some(300);
    }
    if let Some(fork) = fork {
        read_resources(folder, &fork, is_program, &mut probe)?;
    }
    Ok(probe)
}

fn read_resources(
    folder: &Folder,
    fork: &ResourceFork,
    is_program: bool,
    probe: &mut Probe,
) -> Result<(), FileError> {
    if let Some(finder) = fork
        .finder
        .filter(|_| !is_program && probe.role > Role::Program)
    {
        if finder.file_type.starts_with(b"VW") {
            (probe.role, probe.version) = (Role::Movie, Some(300));
        }
        return Ok(());
    }
    let types = fork.types(folder)?;
    let is_program = is_program || types.iter().any(|it| matches!(&it.tag, b"CODE" | b"cfrg"));
    // Up to Director 3, a movie is a set of `VW…` resources, also inside a projector.
    let holds_movie = types.iter().any(|it| it.tag.starts_with(b"VW"));
    let by_creator = fork.finder.and_then(|it| projector_version(it.creator));
    probe.role = probe.role.min(match (is_program, holds_movie) {
        (true, _) if holds_movie || by_creator.is_some() || probe.role == Role::Movie => {
            Role::Projector
        }
        (true, _) => Role::Program,
        (false, true) => Role::Movie,
        (false, false) => Role::Other,
    });
    probe.version = by_creator.or(probe.version);
    if let Some(vers) = types.iter().find(|it| &it.tag == b"vers" && is_program)
        && let Some(stated) = array(&fork.first(folder, vers, 2)?, 0).map(stated_version)
    {
        // Publishers often put the game's own version there.
        let is_directors = match probe.version {
            Some(marked) => marked / 100 == stated / 100,
            None => (200..400).contains(&stated),
        };
        probe.version = is_directors.then_some(stated).or(probe.version);
    }
    probe.version = probe.version.or(holds_movie.then_some(300));
    Ok(())
}

/// A `vers` resource opens with a digit in each half byte.
fn stated_version([major, minor]: [u8; 2]) -> u16 {
    let decimal = |byte: u8| u16::from(byte >> 4) * 10 + u16::from(byte & 15);
    decimal(major) * 100 + decimal(minor)
}

/// The last four bytes point at a tag or, in Director 3, at a list of `.MMM` movies.
fn windows_projector(folder: &Folder, file: Extent) -> Result<Option<u16>, FileError> {
    let last = folder.read(file, file.length.saturating_sub(4), 4)?;
    let Some(offset) = array(&last, 0)
        .map(u32::from_le_bytes)
        .filter(|&offset| offset > 0)
    else {
        return Ok(None);
    };
    let header = folder.read(file, offset.into(), 64)?;
    let lists_movies = header.windows(4).any(|it| it.eq_ignore_ascii_case(b".MMM"));
    Ok(array(&header, 0)
        .and_then(projector_version)
        .or(lists_movies.then_some(300)))
}

fn projector_version(mut tag: Tag) -> Option<u16> {
    if tag.ends_with(b"JP") {
        tag.reverse();
    }
    match &tag {
        b"PJ93" => Some(400),
        b"PJ95" => Some(500),
        b"PJ97" => Some(600),
        b"PJ00" => Some(700),
        b"PJ01" => Some(800),
        _ => None,
    }
}

/// From the `imap` chunk, for the versions whose numbers are known.
fn movie_version(head: &[u8]) -> Option<u16> {
    let number = match &array(head, 12)? {
        b"imap" => u32::from_be_bytes(array(head, 28)?),
        b"pami" => u32::from_le_bytes(array(head, 28)?),
        _ => return None,
    };
    match number {
        0 => Some(400),
        0x4C1 => Some(500),
        0x4C7 => Some(600),
        _ => None,
    }
}
