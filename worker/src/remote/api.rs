//! The calls that plan a run and report on it, each with its path and its types. A worker's own
//! calls are those of [`RemoteLab`](super::RemoteLab).

use framelab_model::{
    Bisection, Build, CaseKey, CaseReport, CommitNote, Digest, LinkError, Paged, Plan, PushedBuild,
    Recipe, RunId, RunReport, RunState, RunSummary, SessionReport, ShardHolders, TargetList,
};

use super::Client;

impl Client {
    /// Names a build whose files have been pushed.
    pub async fn add_pushed_build(&self, build: &PushedBuild) -> Result<(), LinkError> {
        self.post("pushed-builds", build).await
    }

    /// A pushed build. `exe` chooses the program, where one folder was pushed with several.
    pub async fn pushed_build(
        &self,
        digest: Digest,
        exe: Option<&str>,
    ) -> Result<PushedBuild, LinkError> {
        let query = Vec::from_iter(exe.map(|exe| ("exe", exe.to_owned())));
        self.get(&format!("pushed-builds/{digest}"), &query).await
    }

    /// Stores a list of targets in place of any of its name.
    pub async fn replace_target_list(&self, list: &TargetList) -> Result<(), LinkError> {
        self.post("target-lists", list).await
    }

    /// The list of targets of this name.
    pub async fn target_list(&self, name: &str) -> Result<TargetList, LinkError> {
        self.get("target-lists", &[("name", name.to_owned())]).await
    }

    /// Plans a run, or finds the one that has the plan's key.
    pub async fn plan(&self, plan: &Plan) -> Result<RunState, LinkError> {
        self.post("plans", plan).await
    }

    /// How far a run is.
    pub async fn run_state(&self, run: RunId) -> Result<RunState, LinkError> {
        self.get(&format!("runs/{run}/progress"), &[]).await
    }

    /// How far the run is that was planned under a key.
    pub async fn run_state_by_key(&self, key: &str) -> Result<RunState, LinkError> {
        self.get("plans", &[("key", key.to_owned())]).await
    }

    /// For each shard that lacks results, the workers that have its games.
    pub async fn holders(&self, run: RunId) -> Result<Vec<ShardHolders>, LinkError> {
        self.get(&format!("runs/{run}/holders"), &[]).await
    }

    /// Says how a commit stands that has no run, or none yet.
    pub async fn note_commit(&self, note: &CommitNote) -> Result<(), LinkError> {
        self.post("commit-notes", note).await
    }

    /// Says that no more of a run's results are on their way.
    pub async fn close_run(&self, run: RunId) -> Result<RunState, LinkError> {
        self.post(&format!("runs/{run}/close"), &()).await
    }

    /// A run as it is judged now, or one of its shards.
    pub async fn run_report(&self, run: RunId, shard: Option<u32>) -> Result<RunReport, LinkError> {
        let query = Vec::from_iter(shard.map(|number| ("number", number.to_string())));
        self.get(&format!("runs/{run}/report"), &query).await
    }

    /// A build's runs, newest first.
    pub async fn runs_of_build(
        &self,
        build: Digest,
        limit: u32,
    ) -> Result<Paged<RunSummary>, LinkError> {
        let query = [("build", build.to_string()), ("limit", limit.to_string())];
        self.get("runs", &query).await
    }

    /// What it takes to run a case again as a run had it.
    pub async fn recipe(&self, run: RunId, key: &CaseKey) -> Result<Recipe, LinkError> {
        self.get(&format!("runs/{run}/case/recipe"), &query_of(key))
            .await
    }

    /// One case of a run, as it is judged now.
    pub async fn case_report(&self, run: RunId, key: &CaseKey) -> Result<CaseReport, LinkError> {
        #[derive(serde::Deserialize)]
        struct Detail {
            report: CaseReport,
        }
        let detail: Detail = self
            .get(&format!("runs/{run}/case"), &query_of(key))
            .await?;
        Ok(detail.report)
    }

    /// A run without its cases.
    pub async fn summary(&self, run: RunId) -> Result<RunSummary, LinkError> {
        self.get(&format!("runs/{run}"), &[]).await
    }

    /// The builds that a run's series has of a commit.
    pub async fn builds_of_commit(
        &self,
        run: RunId,
        commit: &str,
    ) -> Result<Vec<Build>, LinkError> {
        self.get(
            &format!("runs/{run}/commit-builds"),
            &[("commit", commit.to_owned())],
        )
        .await
    }

    /// Says whether the run's change took the answer.
    pub async fn record_bisection(
        &self,
        run: RunId,
        answer: &Bisection,
    ) -> Result<bool, LinkError> {
        self.post(&format!("runs/{run}/bisections"), answer).await
    }

    /// The build to play in turns with a case, if its cost is in question.
    pub async fn earlier_build(
        &self,
        run: RunId,
        key: &CaseKey,
    ) -> Result<Option<Build>, LinkError> {
        self.get(&format!("runs/{run}/earlier-build"), &query_of(key))
            .await
    }

    /// Tells the lab how a worker's go at a shard stands.
    pub async fn report_session(&self, report: &SessionReport) -> Result<(), LinkError> {
        self.post("shifts", report).await
    }
}

fn query_of(key: &CaseKey) -> [(&'static str, String); 2] {
    [("target", key.target.clone()), ("case", key.case.clone())]
}
