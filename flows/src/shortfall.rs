//! Sound requests whose work came to no answer.

use framelab_model::RunId;

/// Why there is no answer.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "a variant's message says what its fields are")]
pub enum Shortfall {
    /// The caller stopped a bisection or a reproduction.
    #[error("stopped; the results so far are kept, and the same command goes on from them")]
    Stopped,
    /// A bisection found no change, and could not test its bad commit.
    #[error("no commit that could be tested has a change, and {commit} could not be")]
    Untestable { commit: String },
    /// An engine could not be looked into.
    #[error("the engine gave no state: {why}")]
    NoState { why: String },
    /// A program that a fleet needs has failed.
    #[error("{program} ended with {how}")]
    Ended { program: String, how: String },
    /// Buildbot would not run a commit.
    #[error("the master refused: {}", framelab_report::printable(answer))]
    MasterRefused { answer: String },
    /// The build command failed.
    #[error("{commit:.10} could not be built: {why}")]
    NotBuilt { commit: String, why: String },
    /// One of the demo's runs is incomplete.
    #[error("run {run} did not finish; start the demo again")]
    DemoUnfinished { run: RunId },
    /// A server answered with other cases than the one asked for.
    #[error("the server's answer does not hold exactly that case")]
    WrongRecipe,
    /// A build was named whose runs leave cases out.
    #[error(
        "{new:?} has only filtered runs, which cannot speak for it: run it in full, or compare run {run} by its number"
    )]
    OnlyFiltered { new: String, run: RunId },
    /// An engine could not be played in a window.
    #[error("the engine cannot be played: {why}; its log ends: {last_line:?}")]
    NotPlayed { why: String, last_line: String },
}
