//! All that it takes to run one case of a run again.

use framelab_model::{CaseKey, Recipe, RunId, Target};

use super::Diagnosis;
use crate::cases::CaseRow;
use crate::context::RunContext;
use crate::verdicts::VerdictRow;
use crate::{Result, outputs, runs};

impl Diagnosis<'_> {
    pub fn recipe(&self, run: RunId, key: &CaseKey) -> Result<Recipe> {
        self.lab.read(|db| {
            let (context, case) = (
                RunContext::new(self.lab, db, run)?,
                CaseRow::by_key(db, key)?,
            );
            let spec = context.spec(&case)?;
            let row = VerdictRow::get(db, run, case.id)?.filter(|row| row.outcome.ran());
            let output = row
                .and_then(|row| row.output_id)
                .map(|id| outputs::load(db, id))
                .transpose()?;
            Ok(Recipe {
                build: runs::summary(db, run)?.build,
                target: Target {
                    cases: Vec::from_iter(spec.case(db, &case)?.cloned()),
                    ..spec.target.clone()
                },
                threshold: context.threshold(&case)?,
                output: output.map(std::sync::Arc::unwrap_or_clone),
            })
        })
    }
}
