//! The platforms that entries name.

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
#[error(
    "unknown platform {0:?}; give one of ScummVM's codes, such as windows, mac, dos, amiga or fmtowns"
)]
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
        "shock",
        "kPlatformShockwave",
        Some("SHK"),
        false,
    ),
];

const fn other(code: &'static str, short: &'static str, constant: &'static str) -> Platform {
    platform(code, short, constant, None, false)
}

/// The platforms that only other engines have.
pub const OTHERS: &[Platform] = &[
    other("pc", "dos", "kPlatformDOS"),
    other("amiga", "amiga", "kPlatformAmiga"),
    other("atari", "st", "kPlatformAtariST"),
    other("atari8", "atari8", "kPlatformAtari8Bit"),
    other("2gs", "2gs", "kPlatformApple2GS"),
    other("apple2", "apple2", "kPlatformApple2"),
    other("3do", "3do", "kPlatform3DO"),
    other("acorn", "acorn", "kPlatformAcorn"),
    other("c64", "c64", "kPlatformC64"),
    other("cpc", "cpc", "kPlatformAmstradCPC"),
    other("pc98", "pc98", "kPlatformPC98"),
    other("wii", "wii", "kPlatformWii"),
    other("coco", "coco", "kPlatformCoCo"),
    other("coco3", "coco3", "kPlatformCoCo3"),
    other("linux", "linux", "kPlatformLinux"),
    other("pce", "pce", "kPlatformPCEngine"),
    other("nes", "nes", "kPlatformNES"),
    other("segacd", "sega", "kPlatformSegaCD"),
    other("playstation", "psx", "kPlatformPSX"),
    other("playstation2", "ps2", "kPlatformPS2"),
    other("xbox", "xbox", "kPlatformXbox"),
    other("cdi", "cdi", "kPlatformCDi"),
    other("ios", "ios", "kPlatformIOS"),
    other("android", "android", "kPlatformAndroid"),
    other("os2", "os2", "kPlatformOS2"),
    other("beos", "beos", "kPlatformBeOS"),
    other("ppc", "ppc", "kPlatformPocketPC"),
    other("megadrive", "md", "kPlatformMegaDrive"),
    other("saturn", "saturn", "kPlatformSaturn"),
    other("zx", "zx", "kPlatformZX"),
    other("ti994", "ti994", "kPlatformTI994"),
];

/// Finds a platform by its code, short name (`win`, `mac`) or C++ constant, in any case.
pub fn find(text: &str) -> Result<&'static Platform, UnknownPlatform> {
    let wanted = text.trim().trim_start_matches("Common::");
    let is = |spelling: &str| spelling.eq_ignore_ascii_case(wanted);
    ALL.iter()
        .chain(OTHERS)
        .find(|it| is(it.code) || is(it.short) || is(it.constant))
        .ok_or_else(|| UnknownPlatform(text.to_owned()))
}

pub(crate) fn has_forks(code: &str) -> bool {
    find(code).is_ok_and(|platform| platform.forks)
}

const UNKNOWN: &str = "kPlatformUnknown";

/// The code for a C++ constant. One that is newer than this program is kept as it is.
pub(crate) fn code_of(constant: &str) -> String {
    match find(constant) {
        Ok(platform) => platform.code,
        Err(_) if constant == UNKNOWN => "",
        Err(_) => constant,
    }
    .to_owned()
}

pub(crate) fn constant_of(code: &str) -> &str {
    match find(code) {
        Ok(platform) => platform.constant,
        Err(_) if code.starts_with("kPlatform") => code,
        Err(_) => UNKNOWN,
    }
}
