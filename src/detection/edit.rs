//! `framelab detect edit`

use std::path::PathBuf;

use framelab_detection::{Entry, language, platform};

use super::options::{Author, Labels, listing};
use crate::exit::{Failure, Finish};
use crate::lab::location::LabDir;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Its name, as `detect search` lists it
    edition: String,
    #[command(flatten)]
    labels: Labels,
    /// Whether it is a demo
    #[arg(long, value_name = "true|false", num_args = 0..=1, default_missing_value = "true")]
    demo: Option<bool>,
    /// Take the files and hashes of the one entry in this file (C++, JSON or DAT); - for standard input
    #[arg(long, value_name = "FILE")]
    files_from: Option<PathBuf>,
    #[command(flatten)]
    lab: LabDir,
    #[command(flatten)]
    author: Author,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Finish {
    let lab = args.lab.open()?;
    let old = lab.edition(&args.edition)?;
    let (labels, was) = (args.labels, old.entry);
    let language = labels
        .language
        .as_deref()
        .map(language::find)
        .transpose()
        .map_err(Failure::input)?;
    let platform = labels
        .platform
        .as_deref()
        .map(platform::find)
        .transpose()
        .map_err(Failure::input)?;
    let files = match &args.files_from {
        None => was.files,
        Some(file) => match <[Entry; 1]>::try_from(listing(file)?.entries) {
            Ok([entry]) => entry.files,
            Err(many) => {
                return Err(Failure::usage(format!(
                    "{file:?} holds {} entries, not one",
                    many.len()
                )));
            }
        },
    };
    let entry = Entry {
        game_id: labels.game_id.unwrap_or(was.game_id),
        title: labels.title.unwrap_or(was.title),
        extra: labels.extra.unwrap_or(was.extra),
        language: language.map_or(was.language, |it| it.code.to_owned()),
        platform: platform.map_or(was.platform, |it| it.code.to_owned()),
        version: labels.director_version.or(was.version),
        demo: args.demo.unwrap_or(was.demo),
        files,
        ..was
    };
    match lab.edit_edition(&args.edition, old.revision, entry, &args.author.name())? {
        Some(edition) => super::show::print(&edition, args.json),
        None => Err(Failure::incomplete(
            "someone else changed the edition just now; try again",
        )),
    }
}
