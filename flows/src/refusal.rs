//! Requests that cannot be met as they stand. Each message says what to change.

use std::path::PathBuf;

use framelab_model::{CaseKey, Digest, RunId};
use framelab_report::printable;

/// What is wrong with a request.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "a variant's message says what its fields are")]
pub enum Refusal {
    /// Git answered with an error.
    #[error("git {command} failed: {said}")]
    Git { command: String, said: String },
    /// The main branch was given as a tag or another ref.
    #[error("--main-branch takes a branch, which {name} is not")]
    MainIsNoBranch { name: String },
    /// The repository lacks the main branch.
    #[error(
        "{dir} has no branch {main}, so no run would have a baseline: fetch it, or name the main branch with --main-branch"
    )]
    NoMainBranch { dir: String, main: String },
    /// The commit is of another history than the main branch.
    #[error("{commit} has no history in common with {main}")]
    UnrelatedCommit { commit: String, main: String },
    /// A tag and a branch of one name stand at different commits.
    #[error(
        "--commit {name:?} is both a tag and a branch: write refs/tags/{name} or refs/heads/{name}"
    )]
    AmbiguousCommit { name: String },
    /// The repository lacks the build's commit.
    #[error("{} has no commit {name:?}: fetch it, or mend --commit", repo.display())]
    UnknownCommit { repo: PathBuf, name: String },
    /// A target's folder is not what its file pins.
    #[error(
        "target {target:?}: the digest of {folder:?} is {digest}, but the target file says {given}; \
         restore the data, or correct `digest`"
    )]
    WrongDigest {
        target: String,
        folder: PathBuf,
        digest: Digest,
        given: Digest,
    },
    /// The chosen targets have no case.
    #[error("{} gives no case to run: `framelab targets check` says why", file.display())]
    NoCases { file: PathBuf },
    /// The run to resume has lost cases to `gc`.
    #[error("run {run} cannot be finished: {note}; start a new run")]
    ResumeTrimmed { run: RunId, note: String },
    /// The run to resume does not say where its build is.
    #[error("run {run} was not started on this machine: name its build with --engine")]
    ResumeWithoutEngine { run: RunId },
    /// The engine is no longer the build of the run to resume.
    #[error(
        "run {run} is of the build {then}, and the engine is now {now}: name the old one with --engine, or start a new run"
    )]
    ResumeWithOtherBuild {
        then: String,
        now: String,
        run: RunId,
    },
    /// A target's data is no longer that of the run to resume.
    #[error("the folder of the target {target:?} {what} run {run} began: start a new run")]
    ResumeWithOtherData {
        target: String,
        what: &'static str,
        run: RunId,
    },
    /// The run that has this key has lost cases to `gc`.
    #[error("run {run} cannot be joined: {note}; give another --key")]
    JoinTrimmed { run: RunId, note: String },
    /// Shards cannot agree on a key, as the build is only a script.
    #[error("a lone script says nothing of the engine behind it, so its shards need --key")]
    ScriptNeedsKey,
    /// Shards cannot agree on a key, as the build's libraries are unknown.
    #[error("without `ldd` the engine's libraries are not known, so its shards need --key")]
    LibrariesNeedKey,
    /// A build is cleared only from a git checkout.
    #[error("run `framelab build clear` in the engine's git checkout")]
    NoCheckout,
    /// A target to push has neither a folder nor a digest.
    #[error(
        "the folder of target {target:?} is not on this machine, so no run could be complete: \
         mend its path, choose other targets with --target, or give it \
         `data = \"worker\"` and its `digest`"
    )]
    PushWithoutData { target: String },
    /// A filter names none of a run's targets or cases.
    #[error("run {run} has no {what}{}", no_case_advice(*run, note.as_deref()))]
    NoSuchCase {
        run: RunId,
        what: String,
        note: Option<String>,
    },
    /// A name stands for several of a run's cases.
    #[error("{case:?} names {cases} cases of run {run}: give the whole name, and its --target")]
    AmbiguousCase {
        cases: usize,
        run: RunId,
        case: String,
    },
    /// The lab does not hold that log.
    #[error("run {run} has no such log of {key}: {why}")]
    NoSuchLog {
        run: RunId,
        key: CaseKey,
        why: String,
    },
    /// No line of the log goes with a changed frame.
    #[error(
        "{key} drew no changed frame whose place in the log is known; leave out --around-change"
    )]
    NoChangedFrame { key: CaseKey },
    /// The named cases are no news.
    #[error("in run {run} none of those cases has a change to review")]
    NothingToReview { run: RunId },
    /// A name stands for several of a target file's cases.
    #[error("{case:?} names several cases: give the whole name, and its --target")]
    AmbiguousTargetCase { case: String },
    /// The game to bisect with is not here.
    #[error("the folder of the target {target:?} is not on this machine")]
    NoTargetFolder { target: String },
    /// The run does not say between which commits the case changed.
    #[error("in run {run}, {key} has no change between two commits: give --good and --bad")]
    NoSuspects { key: CaseKey, run: RunId },
    /// A case that is no playthrough was asked for a moment that it lacks.
    #[error(
        "the case has no frame {at:?}: it is no playthrough, so --at takes the name of one of its {frames} frames, such as 1"
    )]
    NoSuchFrame { at: String, frames: usize },
    /// A playthrough was asked for a frame.
    #[error(
        "the case is a playthrough, so --at takes a time, such as 12.5s or 1:36.7, and not {at:?}"
    )]
    NotATime { at: String },
    /// A build was asked for, of a run that names no source.
    #[error("run {run} has no commit to build: name a build with --engine")]
    NoCommit { run: RunId },
    /// The repository lacks the good or the bad commit.
    #[error("{} has no commit {name:?}: fetch it, or name the engine's repository with --repo", repo.display())]
    UnknownRangeEnd { repo: PathBuf, name: String },
    /// The good commit does not come before the bad one.
    #[error("the good commit {good} must be an ancestor of the bad one, {bad}")]
    NotAnAncestor { good: String, bad: String },
    /// There are too many commits to search.
    #[error("more than {limit} commits lie between those two: name a nearer good one")]
    RangeTooLong { limit: usize },
    /// The good commit has no result, and no build.
    #[error("the good commit {commit} cannot be tested: {why}")]
    GoodUntestable { commit: String, why: String },
    /// The case does not run at the good commit.
    #[error("the good commit {commit} does not have the case")]
    GoodLacksCase { commit: String },
    /// There is nothing to bisect.
    #[error("{key} is the same at the good and the bad commit")]
    NoChange { key: CaseKey },
    /// Neither the lab nor this machine has a stored result's game.
    #[error(
        "the lab does not hold the data of the target {target:?}, and {why}: name a target file that has it with --targets"
    )]
    DataNotFound { target: String, why: String },
    /// A web address names no case of a run.
    #[error(
        "that is not the address of a case's page, which ends in /runs/N/case?target=…&case=…; quote it for the shell"
    )]
    NotACasePage,
    /// Neither the lab nor this machine has a stored result's build.
    #[error(
        "the lab does not hold the build {build}, and it is not where it was: name it, or another, with --engine, or make it with --build"
    )]
    BuildNotFound { build: String },
    /// The folder to set a case up in is in use.
    #[error("{} is not an empty folder: name a new one", folder.display())]
    FolderNotEmpty { folder: PathBuf },
    /// The target's data comes with the build, and this one lacks it.
    #[error("the build does not have the target's folder")]
    NotInBuild,
    /// The folder holds movies of another Director version.
    #[error("{} marks its folder as {other}, and this movie is {marker}: \
         ScummVM plays a folder by one version, so remove that file or choose another --out", file.display())]
    OtherMarker {
        file: PathBuf,
        marker: String,
        other: String,
    },
    /// A picture or a folder cannot be compared.
    #[error("{}", printable(&format!("{}: {cause}", path.display())))]
    Picture { path: PathBuf, cause: String },
    /// Git cannot give a file as it was in a commit.
    #[error("git cannot give {object:?}: {reason}")]
    NotInCommit { object: String, reason: String },
    /// A case that is to be watched has no `play`.
    #[error("the case is no playthrough: `--window` prints a command that shows it")]
    NoPlaythrough,
    /// The moment to watch from is not in the play.
    #[error("the playthrough ends at {end}: name an earlier moment")]
    PastTheEnd { end: String },
    /// More than one case was chosen to record.
    #[error(
        "{cases} cases are chosen, and one is recorded at a time: name it with --target and --case"
    )]
    SeveralCases { cases: usize },
    /// The built-in engine cannot be played live.
    #[error("recording needs an SDL engine: name one with --engine")]
    RecordOnBuiltin,
    /// A recording is hard to make again.
    #[error("{} exists: name another file, or remove it", file.display())]
    FileExists { file: PathBuf },
    /// There is no display to open a window on.
    #[error(
        "cannot open a window: {cause}; it needs an X11 or XWayland display of 24 bits, named by DISPLAY"
    )]
    NoDisplay { cause: String },
    /// A folder holds no worker.
    #[error("{} holds no worker: give the invitation that `framelab fleet start` prints", dir.display())]
    NotJoined { dir: PathBuf },
    /// ScummVM finds no game, or several, in a folder.
    #[error("ScummVM finds {found} in {}: name the game with --game-id", folder.display())]
    NotOneGame { folder: PathBuf, found: String },
    /// The engine to lint has no entries.
    #[error("there are no entries for --engine-id {engine:?}")]
    NoEntries { engine: String },
    /// Only Director's table can be read by itself.
    #[error("this is a game of {engine}, so give --table the folder of ScummVM's source")]
    NeedsSourceTree { engine: String },
    /// There is nothing to ask a build about.
    #[error("the catalogue has no edition with these files; `framelab detect add` makes one")]
    NoEdition,
}

fn no_case_advice(run: RunId, trimmed: Option<&str>) -> String {
    match trimmed {
        Some(note) => format!(", but {note}"),
        None => format!("; `framelab report {run} --all` lists its cases"),
    }
}
