//! Puts files in a lab, sending only those that it lacks.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use framelab_model::{Blob, Digest, LabLink, LinkError, Tree};
use futures_util::future::try_join_all;

use super::{PARALLEL_TRANSFERS, TransferError, at};

/// What a push had to send.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize)]
pub struct Pushed {
    /// Distinct files, sent or not.
    pub files: u64,
    pub sent_files: u64,
    pub sent_bytes: u64,
}

impl std::ops::AddAssign for Pushed {
    fn add_assign(&mut self, other: Self) {
        self.files += other.files;
        self.sent_files += other.sent_files;
        self.sent_bytes += other.sent_bytes;
    }
}

/// Stores files under their digests.
pub async fn files(
    lab: &dyn LabLink,
    files: impl IntoIterator<Item = (Digest, PathBuf)>,
) -> Result<Pushed, TransferError> {
    let files: BTreeMap<_, _> = files.into_iter().collect();
    let blobs: Vec<Blob> = files.keys().copied().map(Blob::file).collect();
    let mut missing = lab.missing(&blobs).await?;
    missing.retain(|blob| files.contains_key(&blob.digest));
    let (files, missing) = (&files, &missing);
    let lane = |first| async move {
        let mut bytes = 0;
        for &blob in missing.iter().skip(first).step_by(PARALLEL_TRANSFERS) {
            let path = &files[&blob.digest];
            bytes += fs::metadata(path).map_err(at(path))?.len();
            lab.upload(blob, path).await.map_err(|error| match error {
                LinkError::Refused(why) => LinkError::Refused(format!("{}: {why}", path.display())),
                other => other,
            })?;
        }
        Ok::<_, TransferError>(bytes)
    };
    Ok(Pushed {
        files: files.len() as u64,
        sent_files: missing.len() as u64,
        sent_bytes: try_join_all((0..PARALLEL_TRANSFERS).map(lane))
            .await?
            .iter()
            .sum(),
    })
}

/// Stores a build or a target's data: the files under `root`, and then the tree that lists them.
pub async fn tree(lab: &dyn LabLink, tree: &Tree, root: &Path) -> Result<Pushed, TransferError> {
    let mut paths = Vec::new();
    for entry in &tree.files {
        paths.push((entry.digest, root.join(Tree::decode_path(&entry.path)?)));
    }
    let pushed = files(lab, paths).await?;
    let list = tempfile::NamedTempFile::new().map_err(at(&std::env::temp_dir()))?;
    fs::write(&list, tree.to_blob()).map_err(at(list.path()))?;
    files(lab, [(tree.digest(), list.path().to_owned())]).await?;
    Ok(pushed)
}
