//! `framelab buildbot init`

use std::fs;
use std::path::{Path, PathBuf};

use framelab_buildbot::{EXAMPLE, SETTINGS_FILE, Settings, Setup, Token};
use framelab_history::Lab;
use framelab_history::tokens::Role;

use crate::exit::{Exit, Failure, Finish};
use crate::output;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The fleet's folder. Where it has no fleet.toml, an example is written there first
    dir: PathBuf,
    /// The settings, in place of DIR/fleet.toml
    #[arg(long, value_name = "FILE")]
    settings: Option<PathBuf>,
    /// A lab on this machine, in which to make the tokens that the master lacks
    #[arg(long, value_name = "DIR")]
    lab: Option<PathBuf>,
}

impl Args {
    pub fn run(self) -> Finish {
        let file = self
            .settings
            .clone()
            .unwrap_or_else(|| self.dir.join(SETTINGS_FILE));
        let failed = |doing: &str| {
            let doing = format!("cannot {doing} {}", file.display());
            move |error| Failure::input(error).context(doing)
        };
        let is_example = self.settings.is_none() && !file.exists();
        if is_example {
            let written = fs::create_dir_all(&self.dir).and_then(|()| fs::write(&file, EXAMPLE));
            written.map_err(failed("write"))?;
        }
        let text = fs::read_to_string(&file).map_err(failed("read"))?;
        let settings =
            Settings::parse(&file, &text).map_err(|error| Failure::diagnostic(*error))?;
        let program = std::env::current_exe().map_err(Failure::lab)?;
        let setup = Setup::write(&self.dir, &settings, &program.to_string_lossy());
        let setup = setup.map_err(Failure::input)?;

        let mut lacking: Vec<_> = Token::ALL
            .into_iter()
            .filter(|&it| !setup.has_token(it))
            .collect();
        if let Some(lab) = &self.lab {
            let lab = Lab::create(lab)?;
            for token in lacking.drain(..) {
                setup
                    .set_token(token, &make(&lab, token)?)
                    .map_err(Failure::input)?;
            }
        }
        let mut text = format!("Wrote the set-up of {}.\n", file.display());
        if is_example {
            text += "Those settings are an example: edit them, and run this command again.\n";
        }
        output::text(&(text + &next_steps(&self.dir, &settings, &setup, &lacking)))?;
        Ok(Exit::Quiet)
    }
}

/// Another fleet may use the same lab, so a name that is taken gets a number.
fn make(lab: &Lab, token: Token) -> Result<String, Failure> {
    let role: Role = token.role().parse().map_err(Failure::usage)?;
    let taken = lab.tokens()?;
    let first = format!("buildbot-{role}");
    let mut name = first.clone();
    for number in 2.. {
        if taken.iter().all(|token| token.name != name) {
            break;
        }
        name = format!("{first}-{number}");
    }
    Ok(lab.create_token(&name, role)?)
}

fn next_steps(dir: &Path, settings: &Settings, setup: &Setup, lacking: &[Token]) -> String {
    let (dir, master, url) = (dir.display(), setup.master(), settings.url());
    let mut text = String::new();
    if !lacking.is_empty() {
        text += "\nThe master needs tokens from the lab; --lab DIR makes them, and so does:\n";
    }
    for &token in lacking {
        let (role, path) = (token.role(), setup.token_path(token));
        text += &format!(
            "  framelab token create buildbot-{role} --role {role} > {}\n",
            path.display()
        );
    }
    text + &format!(
        "\nTo start it, in a Python virtual environment:\n  \
         pip install -r {dir}/requirements.txt\n  \
         buildbot upgrade-master {master} && buildbot start {master}\n  \
         buildbot-worker start {dir}/workers/NAME\n\n\
         Buildbot: {url} (user admin, password in {password})\n\
         Webhook:  {url}change_hook/github (secret in {webhook})\n",
        master = master.display(),
        password = setup.secret_path("admin-password").display(),
        webhook = setup.secret_path("webhook").display(),
    )
}
