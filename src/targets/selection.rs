//! Which targets and cases a command works on.

use std::path::PathBuf;

use framelab_flows::targets::Selection;

/// A target file, and some or all of its targets.
#[derive(Debug, Clone, Default, clap::Args)]
pub struct FileArgs {
    /// A framelab.toml or ScummVM's targets.json [default: either, in the current folder]
    #[arg(long, value_name = "FILE")]
    targets: Option<PathBuf>,
    /// Only this target, by id, name or pattern; may be repeated
    #[arg(long, value_name = "TARGET")]
    target: Vec<String>,
}

/// What to run.
#[derive(Debug, Clone, Default, clap::Args)]
pub struct SelectionArgs {
    #[command(flatten)]
    file: FileArgs,
    /// Only this case, by stored name, decoded name or pattern; may be repeated
    #[arg(long, value_name = "CASE")]
    case: Vec<String>,
    /// Take pictures of ScummVM targets that do not ask for them
    #[arg(long)]
    screenshots: bool,
}

impl From<FileArgs> for Selection {
    fn from(args: FileArgs) -> Self {
        let mut selection = Self::of_file(args.targets);
        selection.targets = args.target;
        selection
    }
}

impl From<SelectionArgs> for Selection {
    fn from(args: SelectionArgs) -> Self {
        let mut selection = Self::from(args.file);
        selection.cases = args.case;
        selection.screenshots = args.screenshots;
        selection
    }
}
