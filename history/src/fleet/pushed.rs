//! Builds and lists of targets that wait in the lab for a plan.

use std::collections::HashSet;

use framelab_model::{Blob, Build, Digest, PlannedTarget, PushedBuild, TargetList, Time};

use super::Fleet;
use super::needs::{Inputs, attachments, data_in_lab};
use crate::error::check_length;
use crate::sql::{self, Columns, Db};
use crate::{Error, Result};

const MAX_NAME_LENGTH: usize = 255;
/// For so many seconds a pushed build is kept although no run has used it.
const BUILD_WAITS: i64 = 7 * 24 * 3600;

impl Fleet<'_> {
    /// Records a build, once its tree and all its files have been uploaded.
    pub fn push_build(&self, pushed: &PushedBuild) -> Result<()> {
        let PushedBuild {
            build,
            label,
            commit,
        } = pushed;
        for text in label.iter().chain(commit) {
            check_length("a label or commit", text, MAX_NAME_LENGTH)?;
        }
        let tree = self.whole_tree(build.digest, "the build")?;
        if !tree.files.iter().any(|file| file.path == build.exe) {
            return Err(Error::Invalid(format!(
                "the build has no file {:?}",
                build.exe
            )));
        }
        let row = (
            build.digest.as_bytes(),
            &build.exe,
            sql::word(build.kind),
            label,
            commit,
            Time::now().0,
        );
        self.lab.write(|db| {
            db.run(
                "INSERT OR REPLACE INTO pushed_builds VALUES (?, ?, ?, ?, ?, ?)",
                row,
            )
            .map(drop)
        })
    }

    /// A build as it was last pushed. `exe` tells apart pushes of one folder with different programs.
    pub fn pushed_build(&self, digest: Digest, exe: Option<&str>) -> Result<PushedBuild> {
        let sql = "SELECT exe, kind, label, commit_hash FROM pushed_builds
                   WHERE digest = ?1 AND (?2 IS NULL OR exe = ?2)";
        let mut found = self.lab.read(|db| {
            db.all(sql, (digest.as_bytes(), exe), |row| {
                Ok(PushedBuild {
                    build: Build {
                        digest,
                        exe: row.get(0)?,
                        kind: row.word(1)?,
                    },
                    label: row.get(2)?,
                    commit: row.get(3)?,
                })
            })
        })?;
        match (found.pop(), found.is_empty()) {
            (Some(build), true) if self.lab.blobs().has(Blob::file(digest))? => Ok(build),
            (Some(_), false) => Err(Error::Invalid(format!(
                "the build {digest} was pushed with several programs: name one with --exe"
            ))),
            _ => Err(Error::NotFound(format!(
                "the lab has no build {digest}; `framelab build push` sends one"
            ))),
        }
    }

    /// Replaces the list of that name, once the data and expected files have been uploaded.
    pub fn push_targets(&self, list: &TargetList) -> Result<()> {
        check_length("a list's name", &list.name, MAX_NAME_LENGTH)?;
        if list.name.is_empty() || list.targets.is_empty() {
            return Err(Error::Invalid(
                "a list of targets needs a name and a target".into(),
            ));
        }
        for PlannedTarget { target, .. } in &list.targets {
            let what = format!("the target {:?}", target.id);
            self.expect_stored(attachments(target), &what)?;
            if let Some(tree) = data_in_lab(target) {
                self.whole_tree(tree, &what)?;
            }
        }
        let row = (
            &list.name,
            sql::pack(&sql::json(&list.targets)),
            Time::now().0,
        );
        self.lab.write_durably(|db| {
            db.run("INSERT OR REPLACE INTO target_lists VALUES (?, ?, ?)", row)
                .map(drop)
        })
    }

    pub fn target_list(&self, name: &str) -> Result<TargetList> {
        let sql = "SELECT packed FROM target_lists WHERE name = ?";
        let targets = self
            .lab
            .read(|db| db.first(sql, [name], |row| row.unpack(0)))?;
        let targets = targets.ok_or_else(|| {
            Error::NotFound(format!(
                "the lab has no list of targets named {name:?}; `framelab targets push` sends one"
            ))
        })?;
        Ok(TargetList {
            name: name.to_owned(),
            targets,
        })
    }

    /// The blobs that are kept for runs to come: those of every list of targets, and of the builds
    /// pushed in the last week.
    pub fn pushed_roots(&self) -> Result<HashSet<Blob>> {
        let mut inputs = self.pushed_inputs()?;
        inputs
            .unlisted
            .pop_first()
            .map_or(Ok(inputs.blobs), |why| Err(Error::NotFound(why)))
    }

    pub(crate) fn pushed_inputs(&self) -> Result<Inputs> {
        let (builds, lists) = self.lab.read(|db| {
            let sql = "SELECT digest, coalesce(label, commit_hash, exe) FROM pushed_builds WHERE pushed > ?";
            let builds: Vec<(Digest, String)> = db.all(sql, [Time::now().0 - BUILD_WAITS], |row| Ok((row.digest(0)?, row.get(1)?)))?;
            let lists: Vec<Vec<PlannedTarget>> =
                db.all("SELECT packed FROM target_lists", [], |row| row.unpack(0))?;
            Ok((builds, lists))
        })?;
        let mut inputs = Inputs::default();
        for (build, name) in builds {
            inputs.add_tree(
                self.lab,
                build,
                &format!("the build {} ({name})", build.short()),
            );
        }
        for PlannedTarget { target, .. } in lists.iter().flatten() {
            inputs.blobs.extend(attachments(target));
            if let Some(tree) = data_in_lab(target) {
                inputs.add_tree(
                    self.lab,
                    tree,
                    &format!("the game of the target {:?}", target.id),
                );
            }
        }
        Ok(inputs)
    }
}
