//! `scripts`: a folder of input scripts, each of which makes one more playthrough of its case.

use std::path::{Path, PathBuf};

use framelab_detection::name;
use framelab_input::Script;
use framelab_model::{Case, Playthrough};

use super::Resolver;
use crate::mistake::MistakeKind;
use crate::source::read_small;

/// Such a play ends so long after its script.
pub const SCRIPT_TAIL_MILLIS: u32 = 1000;

/// Where a case's scripts are, within a target's folder of scripts.
pub fn scripts_folder(case: &str) -> String {
    name::encode(case)
}

/// The scripts in a folder, in the order of their names; none if there is no such folder.
pub fn scripts_in(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let entries = match folder.read_dir() {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries?.map(|entry| Ok(entry?.path())),
    };
    let mut paths = entries.collect::<std::io::Result<Vec<_>>>()?;
    // macOS leaves a `._NAME` beside each file that it copies.
    let is_shown = |path: &Path| {
        !path
            .file_name()
            .unwrap_or_default()
            .as_encoded_bytes()
            .starts_with(b".")
    };
    paths.retain(|it| {
        is_shown(it)
            && it
                .extension()
                .is_some_and(|it| it.eq_ignore_ascii_case("input"))
    });
    paths.sort();
    Ok(paths)
}

/// Whether a case is one that a script in `scripts` made.
pub fn is_from_scripts(case: &Case) -> bool {
    let input = case.play.as_ref().and_then(|play| play.input.as_ref());
    let stem = input.and_then(|input| Path::new(&input.name).file_stem()?.to_str());
    case.file.is_some() && stem.is_some_and(|stem| case.name.ends_with(&format!("+{stem}")))
}

impl Resolver<'_> {
    /// The cases `CASE+SCRIPT`. Each has its case's settings, but for the files to compare with.
    pub(super) fn scripted(&mut self, cases: &[Case]) -> Vec<Case> {
        let Some(written) = &self.declared.scripts else {
            return Vec::new();
        };
        let (top, mut made) = (
            self.folder_of("", &written.span).join(&written.value),
            Vec::new(),
        );
        let mut refuse =
            |message, mend: &str| self.note(MistakeKind::MissingFile, &written.span, message, mend);
        if let Err(error) = top.read_dir() {
            refuse(
                format!("cannot read the folder {top:?}: {error}"),
                "`scripts` is relative to the target file",
            );
            return made;
        }
        let mut attachments = Vec::new();
        for case in cases {
            let folder = top.join(scripts_folder(&case.name));
            let paths = scripts_in(&folder).unwrap_or_else(|error| {
                refuse(
                    format!("cannot read the folder {folder:?}: {error}"),
                    "make it readable",
                );
                Vec::new()
            });
            for path in paths {
                match played_with(case, &path) {
                    Ok(case) => {
                        attachments.extend(case.attachments().map(|it| (it.digest, path.clone())));
                        made.push(case);
                    }
                    Err(cause) => refuse(
                        format!("the input script {path:?} cannot be read: {cause}"),
                        "correct it, or move it away",
                    ),
                }
            }
        }
        self.attachments.extend(attachments);
        for case in made.iter_mut().filter(|_| self.declared.default_timeout) {
            let millis = case.play.as_ref().map_or(0, |play| u64::from(play.millis));
            let needed = self.declared.target.limits.timeout_ms + millis;
            case.timeout_ms = case.timeout_ms.max(Some(needed));
        }
        made
    }
}

fn played_with(case: &Case, path: &Path) -> Result<Case, Box<dyn std::error::Error>> {
    if !path.is_file() {
        return Err("it is not a plain file".into());
    }
    let bytes = read_small(path)?;
    let end = Script::parse(&bytes)?
        .end()
        .ok_or("it has no line with a time")?;
    let text =
        |part: Option<&std::ffi::OsStr>| part.unwrap_or_default().to_string_lossy().into_owned();
    let mut play = Playthrough::lasting(end.saturating_add(SCRIPT_TAIL_MILLIS));
    play.keeps_flags = case.play.as_ref().is_some_and(|it| it.keeps_flags);
    play.input = Some(framelab_model::Attachment {
        name: text(path.file_name()),
        digest: framelab_model::Digest::of(bytes),
    });
    let named = |case: &String| format!("{case}+{}", text(path.file_stem()));
    Ok(Case {
        name: named(&case.name),
        was: case.was.iter().map(named).collect(),
        file: Some(case.file.clone().unwrap_or_else(|| case.name.clone())),
        expected: None,
        references: Vec::new(),
        play: Some(play),
        ..case.clone()
    })
}
