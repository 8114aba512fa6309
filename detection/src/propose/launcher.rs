//! Which file of a folder ScummVM should launch, and which Director made it.

use std::collections::BTreeMap;

use super::probe::{Probe, Role, probe};
use super::survey::Survey;
use super::{ProposeError, Remarks, lost_forks};
use crate::folder::{FileError, Folder, if_present};
use crate::name::printable;
use crate::platform::{self, Platform};
use crate::{DIRECTOR_BYTES, Entry, Prefix};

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

    pub fn find(
        folder: &Folder,
        platform: Option<&Platform>,
        listed: &[Entry],
        remarks: &mut Remarks,
    ) -> Result<Self, ProposeError> {
        let mut survey = Survey::of(folder, platform, listed)?;
        let has_program = survey.has_program();
        match survey.stripped {
            Some(why) if !has_program => return Err(ProposeError::LostForks(why)),
            Some(why) => {
                let message = format!("the Mac edition was passed over: {}", lost_forks(&why));
                remarks.warn("lost-forks", message);
            }
            None => {}
        }
        if survey.launchers.is_empty() {
            return Err(match (survey.unreadable.pop(), survey.husk) {
                (Some(error), _) => error.into(),
                (None, Some(why)) => ProposeError::LostForks(why),
                (None, None) => ProposeError::NoLauncher(platform.map(|it| it.code)),
            });
        }
        for error in survey.unreadable {
            remarks.warn("unreadable", error.to_string());
        }
        let best = survey.launchers.remove(0);
        best.explain(&survey.launchers, remarks);
        let forkless = best
            .probe
            .no_resources
            .clone()
            .filter(|_| best.probe.is_mac);
        if let Some(why) = survey.husk.filter(|_| !has_program).or(forkless) {
            remarks.warn("lost-forks", format!("it seems that {}", lost_forks(&why)));
        }
        Ok(best)
    }

    fn explain(&self, others: &[Self], remarks: &mut Remarks) {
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
                remarks.notes.push(format!(
                    "The Director version is {version}, as in {count} of the listed entries with the same player."
                ));
                return Ok(Some(version));
            }
        }
        remarks.notes.extend(marked.map(|version| match is_rough {
            true => format!(
                "The file tells only the major Director version, {}.",
                version / 100
            ),
            false => format!("The projector gives its Director version as {version}."),
        }));
        Ok(marked)
    }
}
