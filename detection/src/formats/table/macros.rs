//! The family of macros in Director's table: `{MAC|WIN|…}{GAME|DEMO}{1|2}[t][f][_l]`.

use std::collections::{HashMap, HashSet};
use std::fmt;

use crate::Prefix;
use crate::platform::{self, Platform};

/// What a macro's name says.
#[derive(Debug, Clone, Copy)]
pub(super) struct Macro {
    pub platform: &'static Platform,
    pub demo: bool,
    pub files: usize,
    pub tail: bool,
    pub takes_flags: bool,
    pub takes_language: bool,
}

impl Macro {
    pub fn parse(name: &str) -> Option<Self> {
        let (stem, rest) = name.split_at_checked(3)?;
        let (kind, rest) = rest.split_at_checked(4)?;
        let (files, mut rest) = rest.split_at_checked(1)?;
        let mut take = |letters| {
            rest.strip_prefix(letters)
                .inspect(|after| rest = after)
                .is_some()
        };
        let parsed = Self {
            platform: platform::ALL
                .iter()
                .find(|it| it.macro_stem == Some(stem))?,
            demo: kind == "DEMO",
            files: files.parse().ok().filter(|&files| files > 0)?,
            tail: take("t"),
            takes_flags: take("f"),
            takes_language: take("_l"),
        };
        (rest.is_empty() && (parsed.demo || kind == "GAME")).then_some(parsed)
    }

    /// The flags that the name promises.
    pub fn flags(self) -> Flags {
        Flags {
            mac: self.platform.forks,
            tail: self.tail,
            demo: self.demo,
        }
    }

    /// Whether 2.7.0 defines it. Later versions only add to those.
    fn is_in_every_table(self) -> bool {
        let stem = self.platform.macro_stem.unwrap_or_default();
        !self.takes_flags
            && match (stem, self.files, self.demo, self.tail) {
                ("WIN", 1 | 2, _, _) | ("MAC", 1 | 2, _, false) | ("MAC", 1, false, true) => true,
                ("MAC", 1, true, true) => !self.takes_language,
                ("PIP" | "FMT", 1 | 2, false, false) | ("SHK", 1, false, false) => true,
                ("PIP", 1, true, false) => self.takes_language,
                _ => false,
            }
    }
}

impl fmt::Display for Macro {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let part = |wanted, letters| if wanted { letters } else { "" };
        write!(
            f,
            "{}{}{}{}{}{}",
            self.platform.macro_stem.unwrap_or_default(),
            if self.demo { "DEMO" } else { "GAME" },
            self.files,
            part(self.tail, "t"),
            part(self.takes_flags, "f"),
            part(self.takes_language, "_l"),
        )
    }
}

/// The flags that bear on detection.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Flags {
    pub mac: bool,
    pub tail: bool,
    pub demo: bool,
}

impl Flags {
    const NAMES: [&str; 3] = ["ADGF_MACRESFORK", "ADGF_TAILMD5", "ADGF_DEMO"];

    /// Sets the flag of this name; false if it is none of these.
    pub fn set(&mut self, name: &str) -> bool {
        let flags = [&mut self.mac, &mut self.tail, &mut self.demo];
        let mut named = Self::NAMES.into_iter().zip(flags);
        named
            .find(|(it, _)| *it == name)
            .map(|(_, flag)| *flag = true)
            .is_some()
    }

    pub fn names(self) -> impl Iterator<Item = &'static str> {
        let named = Self::NAMES
            .into_iter()
            .zip([self.mac, self.tail, self.demo]);
        named.filter_map(|(name, is_set)| is_set.then_some(name))
    }

    /// What a hash without a prefix means.
    pub fn unprefixed(self) -> Prefix {
        Prefix::of_flags(self.mac, self.tail)
    }
}

/// The macros that one header defines, with the flags that each really sets: some headers have a
/// macro that lacks a flag which its name promises.
#[derive(Debug, Default)]
pub(super) struct Defined(HashMap<String, Flags>);

impl Defined {
    /// Takes in the words of a `#define`, after that word.
    pub fn define<'a>(&mut self, name: &str, body: impl Iterator<Item = &'a str>) {
        let mut flags = Flags::default();
        for word in body.collect::<HashSet<_>>() {
            flags.set(word);
            for inherited in self.0.get(word).into_iter().flat_map(|flags| flags.names()) {
                flags.set(inherited);
            }
        }
        self.0.insert(name.to_owned(), flags);
    }

    /// The flags that a use of the macro sets.
    pub fn flags(&self, name: &str, parsed: Macro) -> Flags {
        self.0.get(name).copied().unwrap_or(parsed.flags())
    }

    /// Whether the macro is there, and does what its name says. With no definitions at hand, the
    /// macros of 2.7.0 are.
    pub fn offers(&self, wanted: Macro) -> bool {
        if self.0.keys().any(|name| Macro::parse(name).is_some()) {
            self.0.get(&wanted.to_string()) == Some(&wanted.flags())
        } else {
            wanted.is_in_every_table()
        }
    }
}
