//! A judged run in the forms that were asked for, and the exit code that goes with it.

use std::fs;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use framelab_history::Lab;
use framelab_model::RunReport;
use framelab_report::{RunLocation, Terminal};

use crate::exit::{Failure, Finish};
use crate::output;

#[derive(Debug, Clone, Default, clap::Args)]
#[command(next_help_heading = "Reports")]
pub struct ShowArgs {
    /// Print JSON in place of the summary
    #[arg(long)]
    pub json: bool,
    /// List every case in the summary, and not only the news
    #[arg(long, conflicts_with = "json")]
    pub all: bool,
    /// Also write JUnit XML
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    /// Also write Markdown
    #[arg(long, value_name = "FILE")]
    pub markdown: Option<PathBuf>,
    /// Also write a report with pictures, which opens without a server, as DIR/index.html
    #[arg(long, value_name = "DIR")]
    pub html: Option<PathBuf>,
}

impl ShowArgs {
    /// Refuses places that no report can be written to, before hours are spent on a run.
    pub fn check(&self) -> Result<(), Failure> {
        for (flag, path, is_folder) in [
            ("junit", &self.junit, false),
            ("markdown", &self.markdown, false),
            ("html", &self.html, true),
        ] {
            let Some(path) = path else { continue };
            let Some(existing) = path.ancestors().find(|place| place.exists()) else {
                continue;
            };
            let is_in_the_way = if existing == path && !is_folder {
                existing.is_dir()
            } else {
                !existing.is_dir()
            };
            if is_in_the_way {
                let kind = if existing.is_dir() { "folder" } else { "file" };
                return Err(Failure::usage(format!(
                    "--{flag} {}: {} is a {kind}; name another place",
                    path.display(),
                    existing.display()
                )));
            }
        }
        let html = self.html.as_deref().map(framelab_dashboard::offline::check);
        html.unwrap_or(Ok(())).map_err(Failure::input)
    }

    pub fn show(&self, lab: &Lab, report: &RunReport) -> Finish {
        let here = std::env::current_dir().unwrap_or_default();
        let folder = lab
            .dir()
            .strip_prefix(here)
            .ok()
            .filter(|it| *it != Path::new(""));
        let exit = self.print(report, RunLocation::Folder(folder.unwrap_or(lab.dir())))?;
        if let Some(dir) = &self.html {
            framelab_dashboard::offline::write(lab, report, dir).map_err(Failure::lab)?;
        }
        Ok(exit)
    }

    /// All but the HTML report, which needs the lab's pictures.
    pub fn show_without_pictures(&self, report: &RunReport) -> Finish {
        self.print(report, RunLocation::Elsewhere)
    }

    fn print(&self, report: &RunReport, lab: RunLocation) -> Finish {
        let colour = std::io::stdout().is_terminal()
            && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        match (self.json, self.all) {
            (true, _) => output::json(report)?,
            (false, all) => output::text(&Terminal { colour, all, lab }.summary(report))?,
        }
        if let Some(file) = &self.junit {
            write(file, &framelab_report::junit(report).map_err(Failure::lab)?)?;
        }
        if let Some(file) = &self.markdown {
            write(file, &framelab_report::markdown(report))?;
        }
        Ok(report.summary.status.into())
    }
}

fn write(file: &Path, text: &str) -> Result<(), Failure> {
    file.parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| fs::write(file, text))
        .map_err(|error| Failure::lab(error).context(format!("cannot write {}", file.display())))
}
