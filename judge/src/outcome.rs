//! How a case ran. An exit code of 0 proves nothing, so the log and the frames have their say.

use std::collections::BTreeMap;

use framelab_model::{Ending, Outcome};
use serde::{Deserialize, Serialize};

use crate::log::Reading;

/// How the detail of a playthrough that hangs starts. Its moment follows.
pub const CLOCK_STOPPED: &str = "the engine stopped moving the clock at ";

/// How a process ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Exit {
    Code(i32),
    Signal(i32),
}

/// What is known of one attempt.
#[derive(Debug, Clone, Copy)]
pub struct Play<'a> {
    pub ended: Ending,
    /// It counts only if the engine ended by itself: ScummVM answers SIGTERM with 0.
    pub exit: Exit,
    /// The exit is the set-up command's, and the engine never started.
    pub set_up_failed: bool,
    /// What the target says that exit codes mean.
    pub exit_codes: &'a BTreeMap<String, Outcome>,
    pub log: &'a Reading,
    /// Why the driver thinks that the case was not opened, or drew none of its pictures.
    pub lacks: Option<&'a str>,
    /// Whether the lab's own checks found a fault.
    pub has_faults: bool,
}

/// An outcome with its reasons.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Ruling {
    pub outcome: Outcome,
    /// Whether the case was played to its end.
    pub complete: bool,
    /// Why it is worse than `failed`.
    pub detail: Option<String>,
    /// An error line, for an exit code that fails the case.
    pub error: Option<String>,
}

impl Ruling {
    fn unfinished(outcome: Outcome, detail: impl Into<String>) -> Self {
        Self {
            outcome,
            complete: false,
            detail: Some(detail.into()),
            error: None,
        }
    }
}

/// Gives the worst outcome that applies.
pub fn decide(play: &Play<'_>) -> Ruling {
    // An engine that is told to stop may report leaks on its way out.
    let is_parting = |summary: &&String| play.ended.is_cut() && summary.contains(" leaked in ");
    if let Some(summary) = play
        .log
        .sanitizer
        .as_ref()
        .filter(|summary| !is_parting(summary))
    {
        return Ruling::unfinished(Outcome::Crashed, summary);
    }
    let exit = match play.ended {
        Ending::Engine => Some(play.exit),
        Ending::FrameLimit => None,
        Ending::Time => return Ruling::unfinished(Outcome::TimedOut, "stopped at the time limit"),
        Ending::LogCap => {
            return Ruling::unfinished(Outcome::TimedOut, "stopped at the limit on its log");
        }
        Ending::OutputCap => {
            let detail = "stopped at the limit on its files or frames";
            return Ruling::unfinished(Outcome::TimedOut, detail);
        }
        Ending::NotStarted => return Ruling::unfinished(Outcome::NotRun, "it was not started"),
    };
    if play.set_up_failed {
        let detail = format!("the set-up command {}", describe(play.exit));
        return Ruling::unfinished(Outcome::NoOutput, detail);
    }
    let meaning = match exit {
        Some(Exit::Code(code)) => play.exit_codes.get(&code.to_string()).copied(),
        _ => None,
    };
    let told = || format!("the engine {}", describe(play.exit));
    if meaning == Some(Outcome::Crashed) || (meaning.is_none() && exit.is_some_and(is_crash)) {
        return Ruling::unfinished(
            Outcome::Crashed,
            match &play.log.assertion {
                Some(assertion) => format!("{}: {assertion}", told()),
                None => told(),
            },
        );
    }
    let is_unexplained = meaning.is_none() && exit.is_some_and(|exit| exit != Exit::Code(0));
    match (meaning, play.lacks) {
        (Some(outcome), _) if outcome > Outcome::Failed => Ruling::unfinished(outcome, told()),
        (None, Some(lack)) if is_unexplained => {
            Ruling::unfinished(Outcome::NoOutput, format!("{lack}; {}", told()))
        }
        (None | Some(Outcome::Ok), Some(lack)) => Ruling::unfinished(Outcome::NoOutput, lack),
        _ => {
            let exit_fails = is_unexplained || meaning == Some(Outcome::Failed);
            let fails = exit_fails || play.has_faults || !play.log.errors.is_empty();
            Ruling {
                outcome: if fails { Outcome::Failed } else { Outcome::Ok },
                complete: !is_unexplained && play.lacks.is_none(),
                detail: None,
                error: exit_fails.then(|| format!("framelab: {}", told())),
            }
        }
    }
}

/// The signals of a fault, by their numbers on Linux.
const FAULTS: [(i32, &str); 8] = [
    (4, "SIGILL"),
    (5, "SIGTRAP"),
    (6, "SIGABRT"),
    (7, "SIGBUS"),
    (8, "SIGFPE"),
    (9, "SIGKILL"),
    (11, "SIGSEGV"),
    (31, "SIGSYS"),
];

/// A launcher script that outlives its engine passes the signal on as 128 plus its number.
fn fault(exit: Exit) -> Option<&'static str> {
    let signal = match exit {
        Exit::Code(code) => code.checked_sub(128)?,
        Exit::Signal(signal) => signal,
    };
    let known = FAULTS.iter().find(|(number, _)| *number == signal);
    known.map(|(_, name)| *name)
}

/// Whether a process died of a signal, or is a launcher whose engine did.
pub fn is_crash(exit: Exit) -> bool {
    matches!(exit, Exit::Signal(_)) || fault(exit).is_some()
}

fn describe(exit: Exit) -> String {
    match (exit, fault(exit)) {
        (Exit::Code(code), None) => format!("exited with code {code}"),
        (Exit::Code(code), Some(name)) => format!("exited with code {code} ({name})"),
        (Exit::Signal(signal), None) => format!("died of signal {signal}"),
        (Exit::Signal(signal), Some(name)) => format!("died of signal {signal} ({name})"),
    }
}

#[cfg(test)]
mod tests {
    use Outcome::*;

    use super::*;

    fn ruling(log: &Reading, change: impl FnOnce(&mut Play<'_>)) -> (Outcome, bool) {
        let codes = [
            ("3", Ok),
            ("4", Failed),
            ("5", NoOutput),
            ("6", Crashed),
            ("139", Ok),
        ];
        let mut play = Play {
            ended: Ending::Engine,
            exit: Exit::Code(0),
            set_up_failed: false,
            exit_codes: &codes
                .map(|(code, outcome)| (code.to_owned(), outcome))
                .into(),
            log,
            lacks: None,
            has_faults: false,
        };
        change(&mut play);
        let ruling = decide(&play);
        assert_eq!(ruling.detail.is_some(), ruling.outcome > Failed);
        (ruling.outcome, ruling.complete)
    }

    #[test]
    fn only_the_targets_map_excuses_an_exit_code() {
        for (exit, expected) in [
            (Exit::Code(0), (Ok, true)),
            (Exit::Code(1), (Failed, false)),
            (Exit::Code(3), (Ok, true)),
            (Exit::Code(4), (Failed, true)),
            (Exit::Code(5), (NoOutput, false)),
            (Exit::Code(6), (Crashed, false)),
            (Exit::Code(134), (Crashed, false)),
            (Exit::Code(139), (Ok, true)),
            (Exit::Signal(3), (Crashed, false)),
        ] {
            let found = ruling(&Reading::default(), |play| play.exit = exit);
            assert_eq!(found, expected, "{exit:?}");
        }
    }

    #[test]
    fn a_clean_exit_proves_nothing() {
        let quiet = Reading::default();
        assert_eq!(
            ruling(&quiet, |play| play.lacks = Some("no frames")),
            (NoOutput, false)
        );
        assert_eq!(
            ruling(&quiet, |play| play.has_faults = true),
            (Failed, true)
        );
        for ended in [Ending::Time, Ending::LogCap, Ending::OutputCap] {
            assert_eq!(ruling(&quiet, |play| play.ended = ended), (TimedOut, false));
        }
        let mut log = Reading::default();
        log.errors.push("BUILDBOT: no".into());
        assert_eq!(ruling(&log, |_| ()), (Failed, true));
        log.sanitizer = Some("SUMMARY: AddressSanitizer: SEGV".into());
        assert_eq!(ruling(&log, |_| ()), (Crashed, false));
        log.sanitizer = Some("SUMMARY: AddressSanitizer: <size> byte(s) leaked in <count>".into());
        assert_eq!(
            ruling(&log, |play| play.ended = Ending::Time),
            (TimedOut, false)
        );
    }

    #[test]
    fn the_labs_own_signal_at_the_frame_limit_is_no_crash() {
        let stopped = |play: &mut Play<'_>| {
            play.ended = Ending::FrameLimit;
            play.exit = Exit::Signal(9);
        };
        assert_eq!(ruling(&Reading::default(), stopped), (Ok, true));
    }
}
