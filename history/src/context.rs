//! One run within one transaction: its row, its ancestors and its settings.

use std::sync::Arc;

use framelab_model::{Note, RunId, Threshold};
use rusqlite::Connection;

use crate::cases::CaseRow;
use crate::runs::RunRow;
use crate::specs::Spec;
use crate::{Error, Lab, Result, masks};

pub(crate) struct RunContext<'a> {
    pub lab: &'a Lab,
    pub db: &'a Connection,
    pub run: RunRow,
    pub ancestors: Arc<[RunId]>,
}

impl<'a> RunContext<'a> {
    pub fn new(lab: &'a Lab, db: &'a Connection, run: RunId) -> Result<Self> {
        let run = RunRow::by_id(db, run)?;
        let ancestors = lab.caches().ancestry.ancestors(db, &run)?;
        Ok(Self {
            lab,
            db,
            run,
            ancestors,
        })
    }

    /// None for a run that `gc` has removed.
    pub fn if_kept(lab: &'a Lab, db: &'a Connection, run: RunId) -> Result<Option<Self>> {
        match Self::new(lab, db, run) {
            Err(Error::NotFound(_)) => Ok(None),
            found => found.map(Some),
        }
    }

    pub fn descendants(&self) -> Result<Arc<[RunId]>> {
        self.lab.caches().ancestry.descendants(self.db, &self.run)
    }

    /// The ancestors from one of them on.
    pub fn ancestors_from(&self, run: RunId) -> &[RunId] {
        let at = self.ancestors.iter().position(|&it| it == run);
        &self.ancestors[at.unwrap_or(self.ancestors.len())..]
    }

    /// A case's target as some run had it.
    pub fn spec_in(&self, run: RunId, case: &CaseRow) -> Result<Option<Arc<Spec>>> {
        self.lab.caches().specs.of(self.db, run, case.target_id)
    }

    pub fn spec(&self, case: &CaseRow) -> Result<Arc<Spec>> {
        match self.spec_in(self.run.id, case)? {
            Some(spec) if spec.case(self.db, case)?.is_some() => Ok(spec),
            _ => Err(Error::NotFound(format!(
                "run {} has no case {}",
                self.run.id, case.key
            ))),
        }
    }

    /// How a case's conditions differ from those in another run, if that had its target.
    pub fn differences(&self, other: RunId, case: &CaseRow) -> Result<Option<Vec<Note>>> {
        let then = self.spec_in(other, case)?;
        then.map(|then| self.spec(case)?.differences(self.db, &then, case))
            .transpose()
    }

    /// Whether another run had a case with the same data and settings.
    pub fn is_alike(&self, other: RunId, case: &CaseRow) -> Result<bool> {
        Ok(self
            .differences(other, case)?
            .is_some_and(|notes| notes.is_empty()))
    }

    /// The target file's threshold for a case, with the masks that reviewers drew.
    pub fn threshold(&self, case: &CaseRow) -> Result<Threshold> {
        let spec = self.spec(case)?;
        let target = &spec.target;
        let own = spec.case(self.db, case)?.map(|it| target.threshold_of(it));
        let mut threshold = own.unwrap_or(&target.threshold).clone();
        threshold.masks.extend(masks::in_force(self.db, case)?);
        Ok(threshold)
    }
}
