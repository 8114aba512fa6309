//! Which files an entry names, and which bytes of them it hashes.

use std::cmp::Reverse;

use super::launcher::Launcher;
use super::probe::{Role, extension, is_movie_name};
use super::{ProposeError, Remarks};
use crate::folder::{FileError, Folder, REACH, all, if_present};
use crate::lint::{is_common_name, is_zero_tail};
use crate::name::{as_matched, match_key, printable, split_last};
use crate::{DIRECTOR_BYTES, Entry, EntryFile, Prefix};

/// How many files are hashed in search of a second one that is the game's own.
const MAX_TRIES: usize = 4;

const MAX_NAMED: usize = 8;

/// A path in the folder, and the prefix that was asked for.
pub(super) type Named = (Option<Prefix>, String);

/// Finds the files that the contributor named as `[prefix:]path`.
pub(super) fn named(folder: &Folder, specs: &[String]) -> Result<Vec<Named>, ProposeError> {
    if specs.len() > MAX_NAMED {
        return Err(crate::InvalidEntry(format!("name at most {MAX_NAMED} files")).into());
    }
    let find = |path: &str| {
        let path = path.trim_start_matches("./");
        let spellings = [path.to_owned(), path.replace('\\', "/")];
        spellings
            .iter()
            .find_map(|it| folder.find(&match_key(it)))
            .map(str::to_owned)
    };
    let resolve = |spec: &String| {
        let prefixed = || {
            let (prefix, path) = spec.split_once(':')?;
            Some((Some(prefix.parse().ok()?), find(path)?))
        };
        let named = find(spec).map(|path| (None, path)).or_else(prefixed);
        named.ok_or_else(|| FileError::Missing(spec.clone()).into())
    };
    specs
        .iter()
        .filter(|it| !it.is_empty())
        .map(resolve)
        .collect()
}

/// The files for `entry`, which has all else.
pub(super) fn choose(
    folder: &Folder,
    launcher: &Launcher,
    named: &[Named],
    entry: &Entry,
    listed: &[Entry],
    remarks: &mut Remarks,
) -> Result<Vec<EntryFile>, ProposeError> {
    let chooser = Chooser {
        folder,
        launcher,
        entry,
        listed,
    };
    let first = match named.first() {
        Some((Some(prefix), path)) => chooser.hashed(path, *prefix)?,
        _ => chooser.first(remarks)?,
    };
    let mut files = vec![first];
    if named.len() > 1 {
        for (prefix, path) in &named[1..] {
            files.push(match prefix {
                Some(prefix) => chooser.hashed(path, *prefix)?,
                None => chooser.further(path)?,
            });
        }
    } else {
        let second = chooser.second(&files[0], remarks)?;
        files.extend(second);
    }

    let sums = all(files.iter().map(|file| folder.sha256(&file.name)))?;
    for (file, sum) in files.iter_mut().zip(sums) {
        file.sha256 = sum;
        let shown = printable(&file.name);
        if shown.contains(char::REPLACEMENT_CHARACTER) {
            return Err(ProposeError::NameEncoding(shown));
        }
        if launcher.probe.is_mac && extension(&file.name) == "bin" {
            let message = format!(
                "other copies of {shown} will lack the .bin; rename the file to its name on the disc"
            );
            remarks.warn("container-name", message);
        }
    }
    Ok(files)
}

struct Chooser<'a> {
    folder: &'a Folder,
    launcher: &'a Launcher,
    entry: &'a Entry,
    listed: &'a [Entry],
}

impl Chooser<'_> {
    fn hashed(&self, path: &str, prefix: Prefix) -> Result<EntryFile, FileError> {
        let prefix = prefix.as_detected();
        let hash = self.folder.hash(path, prefix, DIRECTOR_BYTES)?;
        Ok(EntryFile::written(
            as_matched(path),
            &hash.md5,
            prefix,
            Some(hash.size),
        ))
    }

    /// Another edition that has this hash.
    fn sharer(&self, file: &EntryFile) -> Option<&Entry> {
        let label = |it: &'_ Entry| {
            (
                it.game_id.clone(),
                it.extra.clone(),
                it.language.clone(),
                it.platform.clone(),
            )
        };
        let is_this = |it: &Entry| {
            label(it) == label(self.entry)
                && it
                    .files
                    .iter()
                    .any(|own| own.md5 == file.md5 && own.size == file.size)
        };
        let has_hash = |it: &&Entry| it.files.iter().any(|other| other.md5 == file.md5);
        self.listed.iter().filter(has_hash).find(|it| !is_this(it))
    }

    /// From Director 4 on, a Mac projector's movie is in its data fork.
    fn has_movie_in_data_fork(&self) -> bool {
        let probe = &self.launcher.probe;
        probe.is_mac && probe.has_data && self.entry.version.is_none_or(|version| version >= 400)
    }

    fn first(&self, remarks: &mut Remarks) -> Result<EntryFile, FileError> {
        let Launcher { path, probe } = self.launcher;
        let is_program = probe.role <= Role::Program;
        if !probe.is_mac {
            if is_program {
                let tail = self.hashed(path, Prefix::FileTail)?;
                if !is_zero_tail(&tail) {
                    remarks.notes.push(
                        "The program's tail (t:) is hashed, since its head is Director's stock player."
                            .to_owned(),
                    );
                    return Ok(tail);
                }
            }
            return self.hashed(path, Prefix::File);
        }
        // With a common name, the second place goes to another file, so the first must tell most.
        let data_tells_most = !is_program || is_common_name(path);
        if probe.no_resources.is_some() || (self.has_movie_in_data_fork() && data_tells_most) {
            return self.hashed(path, Prefix::Data);
        }
        let head = self.hashed(path, Prefix::Resource)?;
        if !self.has_movie_in_data_fork() && self.sharer(&head).is_some() {
            let tail = self.hashed(path, Prefix::ResourceTail)?;
            if self.sharer(&tail).is_none() && !is_zero_tail(&tail) {
                let note = "The tail of the resource fork (rt:) is hashed, since other editions share the head.";
                remarks.notes.push(note.to_owned());
                return Ok(tail);
            }
        }
        Ok(head)
    }

    fn further(&self, path: &str) -> Result<EntryFile, FileError> {
        if !self.launcher.probe.is_mac {
            let is_exe = extension(path) == "exe";
            return self.hashed(
                path,
                if is_exe {
                    Prefix::FileTail
                } else {
                    Prefix::File
                },
            );
        }
        match if_present(self.hashed(path, Prefix::Data))? {
            Some(data) if data.size != Some(0) => Ok(data),
            _ => self.hashed(path, Prefix::Resource),
        }
    }

    fn second(
        &self,
        first: &EntryFile,
        remarks: &mut Remarks,
    ) -> Result<Option<EntryFile>, FileError> {
        let shown = printable(&first.name);
        let (mut deciding, mut fallback) = (first.clone(), None);
        if first.prefix == Prefix::Resource && self.has_movie_in_data_fork() {
            deciding = self.hashed(&self.launcher.path, Prefix::Data)?;
            fallback = Some(deciding.clone());
        }
        let reason = if is_common_name(&first.name) {
            Some(format!("many games have a file called {shown}"))
        } else if let Some(other) = self.sharer(&deciding) {
            Some(format!("{shown} has the same hash in {}", other.describe()))
        } else if first.prefix == Prefix::File && self.launcher.probe.role <= Role::Program {
            Some(format!("the head of {shown} is Director's stock player"))
        } else {
            None
        };
        if let Some(reason) = reason {
            match self.companion(first)? {
                Some(second) => {
                    remarks.notes.push(format!(
                        "{} is added, since {reason}.",
                        printable(&second.name)
                    ));
                    return Ok(Some(second));
                }
                None => remarks.warn(
                    "no-second-file",
                    format!("{reason}, and no other file tells the game apart"),
                ),
            }
        }
        if fallback.is_some() {
            let note = "The data fork (d:) is hashed too: from Director 4 on the movie is there, and the resource fork is the stock player.";
            remarks.notes.push(note.to_owned());
        }
        Ok(fallback)
    }

    /// Another file whose hash no other edition has; failing that, the likeliest.
    fn companion(&self, first: &EntryFile) -> Result<Option<EntryFile>, FileError> {
        let kin = self.listed.iter().filter(|it| {
            it.files
                .first()
                .is_some_and(|it| it.name.eq_ignore_ascii_case(&first.name))
        });
        let kin_names: Vec<_> = kin
            .flat_map(|it| &it.files[1..])
            .map(|it| it.name.to_ascii_lowercase())
            .collect();
        let mut paths: Vec<_> = self
            .folder
            .paths()
            .filter(|path| self.could_accompany(path))
            .collect();
        paths.sort_by_cached_key(|&path| {
            // Movies ship with the game and stay as they are; settings and saved games do not.
            let kind = match extension(path).as_str() {
                _ if kin_names.contains(&match_key(path)) => 0,
                _ if is_movie_name(path) => 1,
                "" | "cst" | "cxt" => 2,
                _ => 3,
            };
            (
                kind,
                path.matches('/').count(),
                Reverse(self.folder.stored_size(path)),
                path,
            )
        });
        let mut likeliest = None;
        for path in paths.into_iter().take(MAX_TRIES) {
            match self.further(path) {
                Ok(file) if self.sharer(&file).is_none() => return Ok(Some(file)),
                Ok(file) => likeliest = likeliest.or(Some(file)),
                Err(error @ FileError::NotSent(_)) => return Err(error),
                Err(_) => {}
            }
        }
        Ok(likeliest)
    }

    fn could_accompany(&self, path: &str) -> bool {
        let name = split_last(path).1;
        let is_stray = matches!(
            extension(path).as_str(),
            "ini" | "cfg" | "log" | "sav" | "db" | "finf" | "dll"
        );
        path != self.launcher.path
            && path.matches('/').count() < REACH
            && !(is_stray
                || is_common_name(name)
                || name.starts_with('.')
                || self.folder.is_sidecar(path))
            && !path.contains(char::REPLACEMENT_CHARACTER)
            && self.folder.stored_size(path) > 0
    }
}
