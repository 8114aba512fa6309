//! Options and input that several subcommands share.

use std::path::Path;

use framelab_detection::formats::Listing;
use framelab_history::catalogue::EditionSearch;

use crate::exit::Failure;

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
    pub game_id: Option<String>,
    /// The game's title
    #[arg(long)]
    pub title: Option<String>,
    /// What sets this edition apart, such as v1.2
    #[arg(long, value_name = "TEXT")]
    pub extra: Option<String>,
    /// A code such as de or pt_BR, or a name
    #[arg(long)]
    pub language: Option<String>,
    /// windows, mac, pippin, fmtowns or shockwave
    #[arg(long)]
    pub platform: Option<String>,
    /// Such as 404 or 4.0.4
    #[arg(long, value_name = "VERSION", value_parser = version)]
    pub director_version: Option<u16>,
}

fn version(text: &str) -> Result<u16, &'static str> {
    let numbers: Result<Vec<u16>, _> = text
        .trim_start_matches(['D', 'd', 'v'])
        .split('.')
        .map(str::parse)
        .collect();
    match numbers.as_deref() {
        Ok(&[major @ ..20]) => Ok(major * 100),
        Ok(&[whole @ 100..2000]) => Ok(whole),
        // ScummVM prints 404 as 4.04.
        Ok(&[major @ ..20, rest @ ..100])
            if text.rsplit('.').next().is_some_and(|it| it.len() == 2) =>
        {
            Ok(major * 100 + rest)
        }
        Ok(&[major @ ..20, minor @ ..10]) => Ok(major * 100 + minor * 10),
        Ok(&[major @ ..20, minor @ ..10, fix @ ..10]) => Ok(major * 100 + minor * 10 + fix),
        _ => Err("write it as 404 or 4.0.4"),
    }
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

/// Reads a table, dump or export.
pub fn listing(file: &Path) -> Result<Listing, Failure> {
    Listing::from_reader(open(file).map_err(in_file(file))?).map_err(in_file(file))
}

#[cfg(test)]
mod tests {
    #[test]
    fn versions_are_read_as_people_write_them() {
        let read = [
            "404", "4.0.4", "4.04", "D4", "8.5", "10.1", "0", "44", "4.x",
        ]
        .map(|it| super::version(it).ok());
        let expected = [404, 404, 404, 400, 850, 1010, 0].map(Some);
        assert_eq!(read[..], [&expected[..], &[None, None]].concat());
    }
}
