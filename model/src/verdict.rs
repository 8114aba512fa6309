//! How a case ran, and how that compares with its baseline.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// A word that is not in the vocabulary.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{word:?} is not one of: {known}")]
pub struct UnknownWord {
    word: String,
    known: String,
}

/// Declares an enum whose values each have a word, for people and JSON, and a number, for the
/// database. Both are part of the stored format.
macro_rules! words {
    ($(#[$doc:meta])* $name:ident { $($(#[$each:meta])* $value:ident = $code:literal $word:literal,)+ }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema)]
        #[serde(rename_all = "snake_case")]
        pub enum $name { $($(#[$each])* $value,)+ }

        impl $name {
            /// Every value, in the order of `Ord`.
            pub const ALL: &'static [Self] = &[$(Self::$value),+];

            pub const fn as_str(self) -> &'static str {
                match self { $(Self::$value => $word),+ }
            }

            /// The number under which this value is stored.
            pub const fn code(self) -> u8 {
                match self { $(Self::$value => $code),+ }
            }

            pub fn from_code(code: u8) -> Option<Self> {
                Self::ALL.iter().copied().find(|value| value.code() == code)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl FromStr for $name {
            type Err = UnknownWord;

            fn from_str(word: &str) -> Result<Self, UnknownWord> {
                let found = Self::ALL.iter().copied().find(|value| value.as_str() == word);
                found.ok_or_else(|| UnknownWord { word: word.to_owned(), known: [$($word),+].join(", ") })
            }
        }
    };
}

words! {
    /// How a case ran. The first five are in order from best to worst.
    Outcome {
        Ok = 0 "ok",
        /// An error line, or a mismatch with an expected file or a reference picture.
        Failed = 1 "failed",
        /// The engine did not open the case, or drew none of the pictures asked for.
        NoOutput = 2 "no_output",
        /// The lab stopped it, for time or at a cap.
        TimedOut = 3 "timed_out",
        Crashed = 4 "crashed",
        /// The target's folder is not on the worker.
        DataMissing = 5 "data_missing",
        NotRun = 6 "not_run",
        /// Imported history, which has only pictures.
        Unknown = 7 "unknown",
    }
}

words! {
    /// How a case compares with its baseline, in the order in which people want to hear of it.
    Verdict {
        /// A worse outcome, another way of failing, or a new error line.
        Broken = 2 "broken",
        /// Frames, replayed output or traces differ.
        Changed = 3 "changed",
        /// Attempts on one build disagree.
        Flaky = 4 "flaky",
        /// It, or its target, has left a list that ran unfiltered.
        Removed = 5 "removed",
        NotRun = 1 "not_run",
        /// It has no baseline.
        New = 6 "new",
        /// A better outcome, or fewer errors.
        Fixed = 7 "fixed",
        Same = 0 "same",
    }
}

impl Outcome {
    /// Whether an engine really ran the case.
    pub const fn ran(self) -> bool {
        !matches!(self, Self::DataMissing | Self::NotRun)
    }

    /// Whether both outcomes are known, and this one is the worse.
    pub fn is_worse_than(self, other: Self) -> bool {
        self <= Self::Crashed && self > other
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn json_words_and_codes_agree() {
        for &outcome in Outcome::ALL {
            assert_eq!(serde_json::json!(outcome), outcome.as_str());
            assert_eq!(Outcome::from_code(outcome.code()), Some(outcome));
        }
        for &verdict in Verdict::ALL {
            assert_eq!(serde_json::json!(verdict), verdict.as_str());
            assert_eq!(Verdict::from_code(verdict.code()), Some(verdict));
        }
    }

    #[test]
    fn an_unknown_outcome_is_neither_better_nor_worse() {
        assert!(Outcome::Crashed.is_worse_than(Outcome::TimedOut));
        assert!(!Outcome::Unknown.is_worse_than(Outcome::Ok));
        assert!(!Outcome::Crashed.is_worse_than(Outcome::Unknown));
    }
}
