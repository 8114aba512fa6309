//! A detection entry: one edition of a game, and the files by which it is known.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use utoipa::ToSchema;

use crate::hash::{hex, is_hex};
use crate::{Prefix, name};

/// The id of ScummVM's Director engine.
pub const DIRECTOR: &str = "director";

/// How many bytes of a file Director, like most engines, hashes.
pub const DIRECTOR_BYTES: u64 = 5000;

const MAX_FILES: usize = 32;
const MAX_TEXT_BYTES: usize = 1024;
pub(crate) const MAX_FORM_BYTES: usize = 16 << 10;

/// One edition of a game.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = DetectionEntry)]
pub struct Entry {
    /// ScummVM's id of the engine, such as `director`.
    pub engine: String,
    /// ScummVM's id of the game, which its editions share.
    pub game_id: String,
    /// The game's title.
    #[serde(default)]
    pub title: String,
    /// What sets this edition apart, such as `v1.2` or `Demo`.
    #[serde(default)]
    pub extra: String,
    /// As in ScummVM's dump: `en`, `de_DE`; empty if unknown.
    pub language: String,
    /// As in ScummVM's dump: `windows`, `macintosh`; empty if unknown.
    pub platform: String,
    /// Whether this is a demo. Dumps do not say.
    #[serde(default)]
    pub demo: bool,
    /// The Director version: 404 is 4.0.4. Dumps do not say.
    #[serde(default)]
    pub version: Option<u16>,
    /// Further C++ flags, such as `ADGF_CD`.
    #[serde(default)]
    pub flags: Vec<String>,
    /// All must be present. ScummVM launches the first.
    pub files: Vec<EntryFile>,
    /// Its lines in its engine's table, if a source tree showed them. Director's are worked out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub form: Option<String>,
}

/// One file of an [`Entry`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct EntryFile {
    /// The path in the game's folder, in punycode.
    pub name: String,
    /// Which bytes are hashed.
    pub prefix: Prefix,
    /// How many bytes are hashed; 0 is all.
    #[serde(default = "director_bytes")]
    pub bytes: u64,
    /// Null accepts any content.
    pub md5: Option<String>,
    /// The size of the file or fork; null accepts any.
    pub size: Option<u64>,
    /// Of the whole file as it was stored, when the entry was made from a folder.
    #[serde(default)]
    pub sha256: Option<String>,
}

fn director_bytes() -> u64 {
    DIRECTOR_BYTES
}

/// Why an entry cannot be kept.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct InvalidEntry(pub(crate) String);

/// What the detector compares of one file.
pub(crate) type FileIdentity<'a> = (String, Prefix, Option<&'a str>, Option<u64>);

impl Entry {
    /// A name such as `jman-windows-1a2b3c4d`, the same for this edition wherever it came from.
    pub fn edition(&self) -> String {
        let mut digest = Sha256::new();
        let mut add = |text: &str| {
            digest.update(text);
            digest.update([0]);
        };
        for text in [&self.engine, &self.extra, &self.language] {
            add(text);
        }
        for file in &self.files {
            add(&file.name);
            // Versions of ScummVM spell the forks differently, but agree on the end.
            add(if file.prefix.is_tail() { "t" } else { "" });
            add(file.md5.as_deref().unwrap_or_default());
            add(&file.size.map(|size| size.to_string()).unwrap_or_default());
        }
        let digest = hex(&digest.finalize()[..4]);
        let parts = [self.game_id.as_str(), &self.platform, &digest];
        let parts: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
        parts.join("-")
    }

    /// The edition in words: `The Journeyman Project (v1.2, windows, en)`.
    pub fn describe(&self) -> String {
        let title = if self.title.is_empty() {
            &self.game_id
        } else {
            &self.title
        };
        let details = [&self.extra, &self.platform, &self.language];
        let details: Vec<_> = details
            .into_iter()
            .map(String::as_str)
            .filter(|detail| !detail.is_empty())
            .collect();
        name::without_controls(&format!("{title} ({})", details.join(", ")))
    }

    /// Checks the limits that every stored entry keeps. Defects that ScummVM's own tables have,
    /// such as a malformed hash, pass, so that they can be imported and linted.
    pub fn check_shape(&self) -> Result<(), InvalidEntry> {
        let fail = |message: String| Err(InvalidEntry(message));
        if !(1..=MAX_FILES).contains(&self.files.len()) || self.flags.len() > MAX_FILES {
            return fail(format!(
                "an entry needs 1 to {MAX_FILES} files, and at most as many flags"
            ));
        }
        if self.engine.contains(|c: char| c.is_ascii_uppercase()) {
            return fail("the engine must be an id in lower case, such as director".to_owned());
        }
        let words = [
            ("engine", &self.engine, true),
            ("game id", &self.game_id, true),
            ("language", &self.language, false),
            ("platform", &self.platform, false),
        ];
        let flags = self.flags.iter().map(|flag| ("flag", flag, true));
        for (what, word, needed) in words.into_iter().chain(flags) {
            if needed && word.is_empty() {
                return fail(format!("the {what} is empty"));
            }
            let allowed = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
            if word.len() > 64 || !word.chars().all(allowed) {
                return fail(format!(
                    "the {what} {word:.80?} must be at most 64 letters, digits, `_` and `-`"
                ));
            }
        }
        let of_files = self
            .files
            .iter()
            .flat_map(|file| file.md5.iter().chain([&file.name]));
        let mut texts = [&self.title, &self.extra].into_iter().chain(of_files);
        if texts.any(|text| text.len() > MAX_TEXT_BYTES) {
            return fail(format!(
                "a title, extra, file name or hash is over {MAX_TEXT_BYTES} bytes"
            ));
        }
        if self
            .form
            .as_ref()
            .is_some_and(|it| it.len() > MAX_FORM_BYTES)
        {
            return fail(format!("its lines are over {MAX_FORM_BYTES} bytes"));
        }
        for file in &self.files {
            if file.name.is_empty() {
                return fail("a file has no name".to_owned());
            }
            if file.sha256.as_ref().is_some_and(|sum| !is_hex(sum, 64)) {
                return fail(format!(
                    "the SHA-256 of {:?} is not 64 lower-case hex digits",
                    file.name
                ));
            }
        }
        Ok(())
    }

    /// Whether ScummVM lists it only to refuse it or warn of it. Its extra text is then the reason.
    pub(crate) fn is_turned_away(&self) -> bool {
        let form = self.form.as_deref().unwrap_or_default();
        ["UNSUPPORTED", "PIRATED", "ADGF_WARNING"]
            .iter()
            .any(|flag| form.contains(flag))
    }

    /// Equal for two entries that the detector cannot tell apart.
    pub(crate) fn identity(&self) -> Vec<FileIdentity<'_>> {
        let mut files: Vec<_> = self.files.iter().map(EntryFile::identity).collect();
        files.sort();
        files
    }
}

impl EntryFile {
    /// A file as tables, dumps and reports write it, where `hash` is `[prefix:]md5`.
    pub(crate) fn written(name: String, hash: &str, unprefixed: Prefix, size: Option<u64>) -> Self {
        let (prefix, md5) = Prefix::split(hash, unprefixed);
        Self {
            name,
            prefix,
            bytes: DIRECTOR_BYTES,
            md5: (!md5.is_empty()).then(|| md5.to_owned()),
            // 2.9.0 prints "any size" as an unsigned -1.
            size: size.filter(|&size| size != u64::from(u32::MAX)),
            sha256: None,
        }
    }

    /// `prefix:md5`, or just the hash where `unprefixed` says the same.
    pub(crate) fn hash_text(&self, unprefixed: Option<Prefix>) -> String {
        let md5 = self.md5.as_deref().unwrap_or_default();
        if unprefixed == Some(self.prefix) {
            md5.to_owned()
        } else {
            format!("{}:{md5}", self.prefix)
        }
    }

    /// The size, where -1 is any.
    pub fn size_text(&self) -> String {
        self.size
            .map_or_else(|| "-1".to_owned(), |size| size.to_string())
    }

    pub(crate) fn identity(&self) -> FileIdentity<'_> {
        (
            self.name.to_ascii_lowercase(),
            // Two ways to the same hash and size have read the same bytes.
            Prefix::of_flags(false, self.prefix.as_detected().is_tail()),
            self.md5.as_deref(),
            self.size,
        )
    }
}
