//! The forks of a Mac file, found in its containers in ScummVM's order.

mod containers;
mod resources;

use self::containers::{Checksum, apple_double, mac_binary};
pub(crate) use self::resources::ResourceFork;
use crate::folder::{Extent, FileError, Folder, Sidecars};
use crate::name::match_key;

/// A Finder file type or creator, or a resource type.
pub(crate) type Tag = [u8; 4];

/// What a file turned out to be when it was tried as a container.
enum Tried {
    Holds(Forks),
    /// It is such a container, but unusable, for this reason.
    Broken(&'static str),
    Other,
}

struct Forks {
    data: Option<Extent>,
    resource: Extent,
    finder: Option<FinderInfo>,
}

/// What the Finder knows of a file.
#[derive(Debug, Clone, Copy)]
pub(crate) struct FinderInfo {
    pub file_type: Tag,
    pub creator: Tag,
}

impl FinderInfo {
    fn read(bytes: &[u8], at: usize) -> Option<Self> {
        let info = Self {
            file_type: array(bytes, at)?,
            creator: array(bytes, at + 4)?,
        };
        (info.file_type != [0; 4]).then_some(info)
    }
}

#[derive(Clone, Copy)]
enum Container {
    Rsrc,
    MacBinary(Checksum),
    AppleDouble,
}

impl Folder {
    pub(crate) fn data_fork(&self, path: &str) -> Result<Extent, FileError> {
        let key = match_key(path);
        let file = self.stored(&key);
        if let Some(container) = file.or_else(|| self.stored(&Sidecars::of(&key).bin))
            && let Tried::Holds(forks) = mac_binary(self, container, Checksum::Needed)?
            && let Some(data) = forks.data
        {
            return Ok(data);
        }
        self.as_stored(path)
    }

    /// The fork in the first usable container. An empty one counts, and hides the rest.
    pub(crate) fn resource_fork(&self, path: &str) -> Result<ResourceFork, FileError> {
        let key = match_key(path);
        let sidecars = Sidecars::of(&key);
        let [beside, in_macosx] = sidecars.apple_double;
        let order = [
            (sidecars.rsrc, Container::Rsrc),
            (sidecars.bin, Container::MacBinary(Checksum::Ignored)),
            (key.clone(), Container::MacBinary(Checksum::Needed)),
            (beside, Container::AppleDouble),
            (in_macosx, Container::AppleDouble),
        ];
        let mut reasons = Vec::new();
        for (key, container) in order {
            let Some(file) = self.stored(&key) else {
                continue;
            };
            let stored = self.path_of(file);
            match self.open_container(file, container)? {
                Tried::Holds(forks) if forks.resource.length == 0 => {
                    reasons.push(format!("the fork in {stored:?} is empty"));
                    break;
                }
                Tried::Holds(forks) => match ResourceFork::open(self, &forks)? {
                    Some(fork) => return Ok(fork),
                    None => reasons.push(format!("the fork in {stored:?} has bad offsets")),
                },
                Tried::Broken(reason) => reasons.push(format!("{stored:?} {reason}")),
                Tried::Other => {}
            }
        }
        reasons.extend(self.overlooked_container(path).map(|stored| {
            format!(
                "ScummVM does not look for it in {stored:?}; use MacBinary under the bare name, or `._` and the encoded name beside the file"
            )
        }));
        Err(FileError::NoResourceFork {
            path: path.to_owned(),
            reasons,
        })
    }

    fn open_container(&self, file: Extent, container: Container) -> Result<Tried, FileError> {
        Ok(match container {
            Container::MacBinary(checksum) => mac_binary(self, file, checksum)?,
            Container::AppleDouble => match apple_double(self, file)? {
                Tried::Other => Tried::Broken("is not AppleDouble"),
                tried => tried,
            },
            Container::Rsrc => match apple_double(self, file)? {
                Tried::Other => Tried::Holds(Forks {
                    data: None,
                    resource: file,
                    finder: None,
                }),
                tried => tried,
            },
        })
    }

    /// A file that a person would take for this one's container, where the detector does not look.
    fn overlooked_container(&self, path: &str) -> Option<&str> {
        let (folder, name) = crate::name::split_last(path);
        let raw = crate::name::decode(name);
        let places = [
            format!("{path}.rsrc"),
            format!("{path}.bin"),
            format!("{folder}._{raw}"),
            format!("{folder}__MACOSX/._{raw}"),
            format!("__MACOSX/{folder}._{name}"),
        ];
        let searched: Vec<_> = Sidecars::of(&match_key(path)).all().collect();
        let keys = places.iter().map(|place| match_key(place));
        keys.filter(|key| !searched.contains(key))
            .find_map(|key| self.stored(&key))
            .map(|file| self.path_of(file))
    }
}

/// The `N` bytes at `at`, if they are there.
pub(crate) fn array<const N: usize>(bytes: &[u8], at: usize) -> Option<[u8; N]> {
    bytes.get(at..)?.first_chunk().copied()
}

fn be16(bytes: &[u8], at: usize) -> Option<u16> {
    array(bytes, at).map(u16::from_be_bytes)
}

fn be32(bytes: &[u8], at: usize) -> Option<u64> {
    array(bytes, at).map(|word| u32::from_be_bytes(word).into())
}
