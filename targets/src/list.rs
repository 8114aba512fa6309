//! A target file together with the files that it includes.

use std::collections::{HashMap, HashSet};
use std::path::{self, Path, PathBuf};

use crate::file::is_json;
use crate::mistake::{Mistake, MistakeKind};
use crate::native::{self, Defaults, Head};
use crate::source::{Sources, read_small};
use crate::{Declared, Options, upstream};

const MAX_FILES: usize = 1000;
const MAX_DEPTH: usize = 16;

/// All that has been read so far.
#[derive(Debug, Default)]
pub(crate) struct List {
    pub sources: Sources,
    /// A file's included targets come before its own.
    pub targets: Vec<Declared>,
    pub warnings: Vec<Mistake>,
    /// The real paths of the files.
    pub files: HashSet<PathBuf>,
    /// The top file's `engine` and `engine_data`.
    pub engine: Option<PathBuf>,
    pub engine_data: Option<PathBuf>,
    pub plays_by_default: bool,
}

impl List {
    pub fn read(path: &Path, bytes: &[u8], options: &Options) -> Result<Self, Mistake> {
        let mut list = Self::default();
        list.files.extend(path.canonicalize());
        list.add(path, bytes, &Defaults::default(), options, 0)?;
        list.check_names()?;
        Ok(list)
    }

    fn add(
        &mut self,
        path: &Path,
        bytes: &[u8],
        defaults: &Defaults<'_>,
        options: &Options,
        depth: usize,
    ) -> Result<(), Mistake> {
        let source = self.sources.add(path, bytes)?;
        if is_json(path, &source.text) {
            let basedir = path::absolute(options.basedir.as_deref().unwrap_or(&source.folder))
                .map_err(|error| source.mistake(None, error.to_string()))?;
            let read = upstream::read(&self.sources, &source, &basedir, defaults)?;
            self.targets.extend(read.targets);
            self.warnings.extend(read.warning);
            return Ok(());
        }
        let Head {
            include,
            engine,
            engine_data,
            defaults,
            targets,
        } = native::read(&self.sources, &source, defaults)?;
        if depth == 0 {
            self.plays_by_default = defaults.has("play");
            self.engine = engine.map(|name| match name.as_str() {
                "builtin" => PathBuf::from(name),
                _ => source.folder.join(name),
            });
            self.engine_data = engine_data.map(|folder| source.folder.join(folder));
        }
        for written in include {
            let refuse = |message: String| source.mistake(written.span.clone(), message);
            let file = path.parent().unwrap_or(path).join(&written.value);
            let read = || Ok((file.canonicalize()?, read_small(&file)?));
            let (real, bytes) = read().map_err(|error: std::io::Error| {
                refuse(format!("cannot read {:?}: {error}", written.value))
                    .mend("name a file, from the folder of this one and with /")
            })?;
            if !self.files.insert(real) {
                let mistake = refuse(format!("{:?} is in the list already", written.value));
                return Err(mistake.mend("include each file once"));
            }
            if depth >= MAX_DEPTH || self.files.len() > MAX_FILES {
                return Err(refuse(format!(
                    "a list may have {MAX_FILES} files, included {MAX_DEPTH} deep"
                )));
            }
            self.add(&file, &bytes, &defaults, options, depth + 1)?;
        }
        self.targets.extend(targets);
        Ok(())
    }

    /// Each name, former ones included, stands for one history.
    fn check_names(&self) -> Result<(), Mistake> {
        let mut owners = HashMap::new();
        let ids = self.targets.iter().map(|it| (&it.target.id, it));
        let former =
            (self.targets.iter()).flat_map(|it| it.target.was.iter().map(move |name| (name, it)));
        for (name, declared) in ids.chain(former) {
            let Some(first) = owners.insert(name, declared) else {
                continue;
            };
            let (message, mend) = if declared.target.was.contains(name) {
                let owner = &first.target.id;
                let message =
                    format!("`was` names {name:?}, which stands for the target {owner:?}");
                (message, "a history can go to one target only")
            } else {
                let message = match self.sources.at(first.file).name() {
                    file if file == self.sources.at(declared.file).name() => {
                        "an earlier target has this name".to_owned()
                    }
                    file => format!("a target in {file} has this name"),
                };
                (message, "give one of them another name")
            };
            let mistake = declared.mistake(&self.sources, &declared.name_span, message);
            return Err(mistake
                .of(MistakeKind::DuplicateTarget, &declared.target.id)
                .mend(mend));
        }
        Ok(())
    }
}
