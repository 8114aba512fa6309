//! Options and input that several subcommands share.

use std::path::Path;

use framelab_detection::formats::Listing;
use framelab_detection::propose::Details;
use framelab_flows::catalogue::listing_in_tree;
use framelab_history::catalogue::EditionSearch;

use crate::exit::Failure;
use crate::output::note;

#[derive(Debug, clap::Args)]
pub struct Author {
    /// The name to record with the change [default: the user's]
    #[arg(long, value_name = "NAME")]
    by: Option<String>,
}

impl Author {
    pub fn name(&self) -> String {
        let user = || {
            ["USER", "LOGNAME", "USERNAME"]
                .into_iter()
                .find_map(|it| std::env::var(it).ok())
        };
        self.by
            .clone()
            .or_else(user)
            .unwrap_or_else(|| "unknown".to_owned())
    }
}

/// What only a person can say of an edition.
#[derive(Debug, clap::Args)]
pub struct Labels {
    /// ScummVM's id of the game
    #[arg(long, value_name = "ID", visible_alias = "id")]
    game_id: Option<String>,
    /// The game's title
    #[arg(long)]
    title: Option<String>,
    /// What sets this edition apart, such as v1.2
    #[arg(long, value_name = "TEXT")]
    extra: Option<String>,
    /// A code such as de or pt_BR, or a name
    #[arg(long)]
    language: Option<String>,
    /// Such as windows, mac, dos or amiga
    #[arg(long)]
    platform: Option<String>,
    /// Such as 404 or 4.0.4
    #[arg(long, value_name = "VERSION", value_parser = version)]
    director_version: Option<u16>,
}

impl Labels {
    pub fn details(&self) -> Details {
        Details {
            game_id: self.game_id.clone(),
            title: self.title.clone(),
            extra: self.extra.clone(),
            language: self.language.clone(),
            platform: self.platform.clone(),
            version: self.director_version,
            ..Details::default()
        }
    }
}

fn version(text: &str) -> Result<u16, &'static str> {
    framelab_detection::parse_version(text).ok_or("write it as 404 or 4.0.4")
}

#[derive(Debug, clap::Args)]
pub struct Filter {
    /// Only editions with each of these in their name, title, file names or hashes
    words: Vec<String>,
    /// Only this engine's, such as director
    #[arg(long, value_name = "ID")]
    engine_id: Option<String>,
    /// Only this platform's
    #[arg(long)]
    platform: Option<String>,
}

impl From<Filter> for EditionSearch {
    fn from(filter: Filter) -> Self {
        Self {
            words: filter.words.join(" "),
            engine: filter.engine_id,
            platform: filter.platform,
        }
    }
}

/// Opens a file, where `-` is standard input.
pub fn open(file: &Path) -> std::io::Result<Box<dyn std::io::Read>> {
    Ok(match file.to_str() {
        Some("-") => Box::new(std::io::stdin()),
        _ => Box::new(std::fs::File::open(file)?),
    })
}

/// For `map_err`: bad input, with the file's name.
pub fn in_file<E>(file: &Path) -> impl FnOnce(E) -> Failure
where
    E: std::error::Error + Send + Sync + 'static,
{
    move |error| Failure::input(error).context(format!("cannot read {file:?}"))
}

/// Reads a source tree, table, dump or export.
pub fn listing(file: &Path) -> Result<Listing, Failure> {
    if file.is_dir() {
        let (listing, others) = listing_in_tree(file)?;
        if !others.is_empty() {
            let others = others.join(", ");
            note(format!(
                "note: these engines have a detector of their own, and no entries: {others}"
            ));
        }
        return Ok(listing);
    }
    Listing::from_reader(open(file).map_err(in_file(file))?).map_err(in_file(file))
}
