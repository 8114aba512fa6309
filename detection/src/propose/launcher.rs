//! Which file of a folder ScummVM should launch.

use std::collections::{BTreeMap, HashSet};

use super::probe::{Probe, Role, extension, is_movie_name, probe};
use super::{ProposeError, Remarks, lost_forks};
use crate::folder::{FileError, Folder, REACH, each, if_present};
use crate::name::{match_key, printable, split_last};
use crate::platform::{self, Platform};
use crate::{DIRECTOR_BYTES, Entry, Prefix};

/// How many files of one depth are looked into, the likeliest first.
const MAX_PROBES: usize = 64;

/// Programs whose names begin so come with games, and are seldom the game.
const HELPERS: [&str; 9] = [
    "install",
    "setup",
    "unins",
    "unwise",
    "qt",
    "quicktime",
    "read",
    "simpletext",
    "teachtext",
];

pub(super) struct Launcher {
    pub path: String,
    pub probe: Probe,
}

impl Launcher {
    pub fn named(
        folder: &Folder,
        path: &str,
        platform: Option<&Platform>,
    ) -> Result<Self, FileError> {
        let mut probe = probe(folder, path)?;
        probe.is_mac = platform.map_or(probe.is_mac, |it| it.forks);
        let path = path.to_owned();
        Ok(Self { path, probe })
    }

    /// The shallowest projector; failing that a program; failing that a movie.
    pub fn find(
        folder: &Folder,
        platform: Option<&Platform>,
        listed: &[Entry],
        remarks: &mut Remarks,
    ) -> Result<Self, ProposeError> {
        let launched: HashSet<_> = listed
            .iter()
            .flat_map(|it| it.files.first())
            .map(|it| it.name.to_ascii_lowercase())
            .collect();
        let wants = |is_mac: bool| platform.is_none_or(|it| it.forks == is_mac);
        let (mut found, mut lost, mut husk) = (Vec::new(), None, None);
        for paths in candidates(folder, &launched).into_values() {
            let probes = each(paths.iter().map(|path| probe(folder, path)))?;
            for (path, probe) in paths.into_iter().zip(probes) {
                let mut probe = match probe {
                    Ok(probe) => probe,
                    Err(error) => {
                        remarks.warn("unreadable", error.to_string());
                        continue;
                    }
                };
                // A movie plays on either platform.
                if let Some(platform) =
                    platform.filter(|_| probe.role == Role::Movie && probe.has_data)
                {
                    probe.is_mac = platform.forks;
                }
                let is_mac_name = extension(path).is_empty();
                match (probe.role, &probe.no_resources) {
                    _ if !wants(probe.is_mac || (is_mac_name && probe.role == Role::Other)) => {}
                    (Role::Projector | Role::Program, Some(why)) if probe.is_mac => {
                        lost.get_or_insert(why.clone());
                    }
                    // What is left of a file that was all resources, or that is listed as launched.
                    (Role::Other, Some(why)) => {
                        if is_mac_name
                            && (!probe.has_data
                                || probe.has_bad_container
                                || launched.contains(&match_key(path)))
                        {
                            husk.get_or_insert(why.clone());
                        }
                    }
                    _ => found.push(Self {
                        path: path.to_owned(),
                        probe,
                    }),
                }
            }
            if found
                .iter()
                .any(|it| it.probe.role == Role::Projector && !is_helper(&it.path))
            {
                break;
            }
        }
        found.sort_by_key(|it| match it.probe.role {
            Role::Program if is_helper(&it.path) => (Role::Other, true),
            role => (role, is_helper(&it.path)),
        });
        let is_program = |it: &Self| it.probe.role <= Role::Program && !is_helper(&it.path);
        match lost {
            Some(why) if !found.first().is_some_and(is_program) => {
                return Err(ProposeError::LostForks(why));
            }
            Some(why) => remarks.warn(
                "lost-forks",
                format!("the Mac edition was passed over: {}", lost_forks(&why)),
            ),
            None => {}
        }
        if found.is_empty() {
            let none = ProposeError::NoLauncher(match platform {
                Some(platform) if platform.forks => "Mac ",
                Some(_) => "Windows ",
                None => "",
            });
            return Err(husk.map_or(none, ProposeError::LostForks));
        }
        let best = found.remove(0);
        best.explain(&found, husk, remarks);
        Ok(best)
    }

    fn explain(&self, others: &[Self], husk: Option<String>, remarks: &mut Remarks) {
        let shown = printable(&self.path);
        let instead = "if that is not the file to launch, name the right one";
        match self.probe.role {
            Role::Projector => remarks.notes.push(format!("{shown} is the projector.")),
            Role::Movie => remarks.warn(
                "no-projector",
                format!("found no projector, so took the movie {shown}; {instead}"),
            ),
            _ => remarks.warn(
                "no-projector",
                format!("{shown} bears none of Director's marks; {instead}"),
            ),
        }
        let projectors = others.iter().filter(|it| it.probe.role == Role::Projector);
        let names: Vec<_> = projectors
            .map(|it| format!("{} ({})", printable(&it.path), it.platform()))
            .collect();
        if !names.is_empty() {
            let message = format!(
                "the folder also holds {}; for an entry of that, name the file or the platform",
                names.join(", ")
            );
            remarks.warn("other-projectors", message);
        }
        if self.probe.is_mac
            && let Some(why) = &self.probe.no_resources
        {
            remarks.warn("lost-forks", lost_forks(husk.as_ref().unwrap_or(why)));
        }
    }

    pub fn platform(&self) -> &'static str {
        if self.probe.is_mac {
            platform::MACINTOSH
        } else {
            platform::WINDOWS
        }
    }

    /// A projector's head is the stock player, so listed games with the same head tell the version
    /// more finely than its tag does.
    pub fn version(
        &self,
        folder: &Folder,
        listed: &[Entry],
        remarks: &mut Remarks,
    ) -> Result<Option<u16>, FileError> {
        let marked = self.probe.version;
        let is_rough = marked.is_none_or(|version| version % 100 == 0);
        if is_rough
            && self.probe.role <= Role::Program
            && listed.iter().any(|it| it.version.is_some())
        {
            let prefix = if self.probe.is_mac {
                Prefix::Resource
            } else {
                Prefix::File
            };
            let head =
                if_present(folder.hash(&self.path, prefix, DIRECTOR_BYTES))?.map(|it| it.md5);
            let mut votes: BTreeMap<u16, usize> = BTreeMap::new();
            for entry in listed {
                if let Some(version) = entry.version
                    && head.is_some()
                    && entry.files.first().is_some_and(|file| file.md5 == head)
                    && marked.is_none_or(|marked| marked / 100 == version / 100)
                {
                    *votes.entry(version).or_default() += 1;
                }
            }
            if let Some((version, count)) = votes.into_iter().max_by_key(|&(_, count)| count) {
                remarks.notes.push(format!("The Director version is {version}, as in {count} of the listed entries with the same player."));
                return Ok(Some(version));
            }
        }
        remarks.notes.extend(marked.map(|version| match is_rough {
            true => format!(
                "The file tells only the major Director version, {}.",
                version / 100
            ),
            false => format!("The projector says that it is Director {version}."),
        }));
        Ok(marked)
    }
}

fn is_helper(path: &str) -> bool {
    let name = split_last(path).1.to_ascii_lowercase();
    HELPERS.iter().any(|helper| name.starts_with(helper))
}

/// The files worth a look at each depth, the likeliest first.
fn candidates<'a>(folder: &'a Folder, launched: &HashSet<String>) -> BTreeMap<usize, Vec<&'a str>> {
    let mut by_depth: BTreeMap<usize, Vec<_>> = BTreeMap::new();
    for path in folder.paths().filter(|path| !folder.is_sidecar(path)) {
        let key = match_key(path);
        let likeliness = match extension(path).as_str() {
            _ if split_last(path).1.starts_with('.') => continue,
            _ if launched.contains(&key) => 0,
            "exe" => 1,
            "" | "bin" | "ppc" | "fat" => 2,
            _ if is_movie_name(path) => 3,
            _ => continue,
        };
        let depth = path.matches('/').count();
        if depth <= REACH {
            let size = std::cmp::Reverse(folder.stored_size(path));
            by_depth
                .entry(depth)
                .or_default()
                .push((likeliness, size, path));
        }
    }
    let likeliest = |mut paths: Vec<(u8, _, &'a str)>| {
        paths.sort();
        // Movies are a last resort, and one will do.
        paths.dedup_by(|a, b| a.0 == 3 && b.0 == 3);
        paths
            .into_iter()
            .take(MAX_PROBES)
            .map(|(_, _, path)| path)
            .collect()
    };
    by_depth
        .into_iter()
        .map(|(depth, paths)| (depth, likeliest(paths)))
        .collect()
}
