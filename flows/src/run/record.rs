//! Putting a plan in a lab on this machine.

use framelab_history::Lab;
use framelab_model::{Blob, Plan, RunId};

use crate::Result;
use crate::targets::Prepared;

/// Records a plan in a lab on this machine, with the files that its checks need.
pub(crate) fn record_plan(lab: &Lab, plan: &Plan, prepared: &Prepared) -> Result<RunId> {
    store_attachments(lab, prepared)?;
    // The dashboard holds a target to its edition by this list of its files.
    let editions = plan
        .targets
        .iter()
        .map(|planned| &planned.target)
        .filter(|target| target.edition.is_some());
    for tree in editions.filter_map(|target| prepared.trees.get(&target.data.digest?)) {
        lab.blobs().add(&tree.to_blob())?;
    }
    Ok(lab.plan(plan)?)
}

/// Gives the lab the expected files and reference pictures that it lacks.
pub(crate) fn store_attachments(lab: &Lab, prepared: &Prepared) -> Result<()> {
    for (digest, path) in &prepared.attachments {
        for blob in lab.blobs().missing(&[Blob::file(*digest)]) {
            lab.blobs().put_file(blob, path)?;
        }
    }
    Ok(())
}
