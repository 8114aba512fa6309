//! One engine's detection code, as the C++ preprocessor gives it.

use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs, io};

use super::{SourceError, read};
use crate::formats::FormatError;
use crate::formats::table::tokens::{Kind, Token, tokens};
use crate::name::without_controls;

/// The expanded text of the engine's own files.
pub(super) struct Expanded {
    text: Vec<u8>,
    /// From the top of the tree.
    pub files: Vec<String>,
    /// For each line of the text, a place in `files` and a line there.
    origins: Vec<(usize, u32)>,
}

impl Expanded {
    /// `None` if no file of the engine registers a detector.
    pub fn of(
        root: &Path,
        folder: &str,
        replaced: &[(&str, Vec<u8>)],
    ) -> Result<Option<Self>, SourceError> {
        let Some(main) = detector(root, folder)? else {
            return Ok(None);
        };
        let config = config(root, folder)?;
        let scratch = || -> io::Result<_> {
            let scratch = tempfile::tempdir()?;
            fs::write(scratch.path().join("config.h"), config)?;
            for (file, bytes) in replaced {
                let path = scratch.path().join(file);
                fs::create_dir_all(path.parent().unwrap_or(&path))?;
                fs::write(path, bytes)?;
            }
            Ok(scratch)
        };
        let scratch = scratch().map_err(|error| SourceError::Io(env::temp_dir(), error))?;
        let own = scratch.path();
        let compiler = env::var("CXX").unwrap_or_else(|_| "c++".to_owned());
        let mut words = compiler.split_whitespace();
        let mut command = Command::new(words.next().unwrap_or_default());
        command.args(words).args(["-E", "-w", "-DHAVE_CONFIG_H"]);
        for included in [
            own,
            &own.join("engines"),
            Path::new("."),
            Path::new("engines"),
        ] {
            command.arg("-I").arg(included);
        }
        command.arg(match replaced {
            [] => Path::new(&main).to_owned(),
            _ => own.join(&main),
        });
        let done = command.current_dir(root).stdin(Stdio::null()).output();
        let done = done.map_err(|error| SourceError::NoCompiler(compiler, error))?;
        if !done.status.success() {
            let said = String::from_utf8_lossy(&done.stderr);
            let cause = said.lines().find(|line| line.contains("error"));
            let cause = without_controls(cause.unwrap_or(&said));
            return Err(SourceError::Compiler(main, cause));
        }
        Ok(Some(Self::own_lines(&done.stdout, folder)))
    }

    /// Follows the markers of the form `# 45 "engines/queen/detection.cpp"`.
    fn own_lines(output: &[u8], folder: &str) -> Self {
        let inside = format!("engines/{folder}/");
        let (mut text, mut origins) = (Vec::new(), Vec::new());
        let mut files: Vec<String> = Vec::new();
        let mut place = None;
        for line in output.split_inclusive(|&byte| byte == b'\n') {
            if let Some((number, path)) = marker(line) {
                place = path.rfind(&inside).map(|at| {
                    let known = files.iter().position(|it| *it == path[at..]);
                    let file = known.unwrap_or_else(|| {
                        files.push(path[at..].to_owned());
                        files.len() - 1
                    });
                    (file, number)
                });
            } else if let Some((file, number)) = &mut place {
                text.extend(line);
                origins.push((*file, *number));
                *number = number.saturating_add(1);
            }
        }
        Self {
            text,
            files,
            origins,
        }
    }

    pub fn code(&self) -> Result<Vec<Token<'_>>, SourceError> {
        let mut code = tokens(&self.text).map_err(|error| self.placed(error))?;
        code.retain(|token| token.kind != Kind::Directive);
        Ok(code)
    }

    /// The file and line that a line of the text came from.
    pub fn origin(&self, line: u32) -> (&str, u32) {
        let origin = self.origins.get(line as usize - 1);
        origin.map_or(("", line), |&(file, line)| (&self.files[file], line))
    }

    /// An error in the text, at its place in the tree.
    pub fn placed(&self, mut error: FormatError) -> SourceError {
        let mut file = "";
        if let FormatError::At { line, .. } = &mut error {
            (file, *line) = self.origin(*line);
        }
        SourceError::Format(file.to_owned(), error)
    }
}

fn marker(line: &[u8]) -> Option<(u32, &str)> {
    let (number, rest) = str::from_utf8(line.strip_prefix(b"# ")?)
        .ok()?
        .split_once(" \"")?;
    Some((number.parse().ok()?, rest.rsplit_once('"')?.0))
}

fn text(root: &Path, file: &str) -> Result<String, SourceError> {
    Ok(String::from_utf8_lossy(&read(root, file)?).into_owned())
}

/// Of the files that the engine's makefile builds for detection, the one that registers it.
fn detector(root: &Path, folder: &str) -> Result<Option<String>, SourceError> {
    let rules = text(root, &format!("engines/{folder}/module.mk"))?;
    let objects = rules.split_whitespace().filter_map(|word| {
        let stem = word.strip_prefix("$(MODULE)/")?.strip_suffix(".o")?;
        Some(format!("engines/{folder}/{stem}.cpp"))
    });
    let registers = |file: &String| text(root, file).is_ok_and(|it| it.contains("REGISTER_PLUGIN"));
    Ok(objects.into_iter().find(registers))
}

/// What `configure` would write by default, on a machine with every library that the engine's
/// tables ask about.
fn config(root: &Path, folder: &str) -> Result<String, SourceError> {
    // The lines are `add_engine ID "Name" yes …`, where `yes` is for those built by default.
    let parts = text(root, &format!("engines/{folder}/configure.engine"))?;
    let parts = parts.lines().filter_map(|line| {
        let [id, _, built] = line
            .strip_prefix("add_engine")?
            .splitn(3, '"')
            .collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let is_built = id.trim() == folder || built.trim_start().starts_with("yes");
        is_built.then(|| format!("ENABLE_{}", id.trim().to_ascii_uppercase()))
    });
    let tables = ["detection.cpp", "detection_tables.h"]
        .map(|name| text(root, &format!("engines/{folder}/{name}")).unwrap_or_default());
    let words = tables
        .iter()
        .flat_map(|it| it.split(|c: char| !c.is_ascii_alphanumeric() && c != '_'));
    let libraries = words.filter(|word| word.starts_with("USE_"));
    let names = parts.chain(libraries.chain(["SCUMM_LITTLE_ENDIAN"]).map(str::to_owned));
    Ok(names.map(|name| format!("#define {name}\n")).collect())
}
