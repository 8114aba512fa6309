//! The platforms of Director games.

/// One platform, in each of its spellings.
#[derive(Debug, PartialEq, Eq)]
pub struct Platform {
    /// As in ScummVM's dump, and in an entry.
    pub code: &'static str,
    /// As at the end of an id in an unknown-variant report.
    pub(crate) short: &'static str,
    /// ScummVM's C++ constant.
    pub(crate) constant: &'static str,
    /// How its macros begin, if it has any.
    pub(crate) macro_stem: Option<&'static str>,
    /// Whether its files have forks.
    pub(crate) forks: bool,
}

/// A platform that [`find`] does not know.
#[derive(Debug, thiserror::Error)]
#[error("unknown platform {0:?}; use windows, macintosh, macintosh2, pippin, fmtowns or shockwave")]
pub struct UnknownPlatform(String);

/// The code of Windows.
pub const WINDOWS: &str = "windows";
/// The code of the Macintosh.
pub const MACINTOSH: &str = "macintosh";

const fn platform(
    code: &'static str,
    short: &'static str,
    constant: &'static str,
    macro_stem: Option<&'static str>,
    forks: bool,
) -> Platform {
    Platform {
        code,
        short,
        constant,
        macro_stem,
        forks,
    }
}

/// Every platform in ScummVM's Director table.
pub const ALL: &[Platform] = &[
    platform(WINDOWS, "win", "kPlatformWindows", Some("WIN"), false),
    platform(MACINTOSH, "mac", "kPlatformMacintosh", Some("MAC"), true),
    platform("macintosh2", "mac2", "kPlatformMacintoshII", None, true),
    platform("pippin", "pippin", "kPlatformPippin", Some("PIP"), true),
    platform("fmtowns", "fm", "kPlatformFMTowns", Some("FMT"), false),
    platform(
        "shockwave",
        "shockwave",
        "kPlatformShockwave",
        Some("SHK"),
        false,
    ),
];

/// Finds a platform by its code, short name (`win`, `mac`) or C++ constant, in any case.
pub fn find(text: &str) -> Result<&'static Platform, UnknownPlatform> {
    let wanted = text.trim().trim_start_matches("Common::");
    let is = |spelling: &str| spelling.eq_ignore_ascii_case(wanted);
    ALL.iter()
        .find(|it| is(it.code) || is(it.short) || is(it.constant))
        .ok_or_else(|| UnknownPlatform(text.to_owned()))
}

pub(crate) fn has_forks(code: &str) -> bool {
    find(code).is_ok_and(|platform| platform.forks)
}
