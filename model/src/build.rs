//! Engine builds.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::Digest;

/// One engine program with the files it needs.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Build {
    /// The digest of the [`Tree`](crate::Tree) of its files. A lone program is a tree of one.
    /// Where the engine has libraries or data files of its own outside that tree, the digest covers
    /// them too, and then names no stored tree.
    pub digest: Digest,
    /// The program's path in that tree.
    pub exe: String,
    pub kind: BuildKind,
}

/// What `--engine` named.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum BuildKind {
    /// A folder or an archive.
    Folder,
    /// A lone executable, which runs where it is.
    Program,
    /// A lone script. Launchers are often the same in every build, so its digest says nothing
    /// about the engine behind it.
    Script,
    /// The `framelab` program itself, whose `play` command stands in for the `scummvm` driver.
    Builtin,
}

impl Build {
    /// Whether an equal digest means an equal engine, so that a result may be used again in the
    /// same [environment](crate::Origin::environment).
    pub fn is_reusable(&self) -> bool {
        self.kind != BuildKind::Script
    }
}
