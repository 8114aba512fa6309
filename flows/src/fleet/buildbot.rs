//! Writing a Buildbot fleet's folders, with the tokens that its master needs from the lab.

use std::fs;
use std::path::{Path, PathBuf};

use framelab_buildbot::{EXAMPLE, SETTINGS_FILE, Settings, Setup, Token};
use framelab_history::Lab;
use framelab_history::tokens::Role;

use crate::{Error, Result};

/// A fleet that was set up.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct BuildbotSetup {
    /// The settings that were used.
    pub file: PathBuf,
    /// Whether that file was written just now, as an example.
    pub is_example: bool,
    /// The commands that start the fleet, as lines for people.
    pub next_steps: String,
}

/// Writes or updates the fleet in `dir`, from `settings` or else its own `fleet.toml`. The tokens
/// that the master lacks are made in `lab`, if that is given.
pub fn set_up_buildbot(
    dir: &Path,
    settings: Option<PathBuf>,
    lab: Option<&Path>,
) -> Result<BuildbotSetup> {
    let is_given = settings.is_some();
    let file = settings.unwrap_or_else(|| dir.join(SETTINGS_FILE));
    let is_example = !is_given && !file.exists();
    if is_example {
        let written = fs::create_dir_all(dir).and_then(|()| fs::write(&file, EXAMPLE));
        written.map_err(|error| {
            Error::input(error).context(format!("cannot write {}", file.display()))
        })?;
    }
    let (settings, setup, lacking) = write_setup(dir, &file, |_| lab.map(Path::to_owned))?;
    Ok(BuildbotSetup {
        next_steps: next_steps(dir, &settings, &setup, &lacking),
        file,
        is_example,
    })
}

pub(super) fn read_settings(file: &Path) -> Result<Settings> {
    let text = fs::read_to_string(file);
    let text = text
        .map_err(|error| Error::input(error).context(format!("cannot read {}", file.display())))?;
    Ok(Settings::parse(file, &text)?)
}

/// Makes the tokens that the master lacks in `lab`, or else gives them.
pub(super) fn write_setup(
    dir: &Path,
    file: &Path,
    lab: impl FnOnce(&Settings) -> Option<PathBuf>,
) -> Result<(Settings, Setup, Vec<Token>)> {
    let settings = read_settings(file)?;
    let program = std::env::current_exe().map_err(Error::system)?;
    let setup = Setup::write(dir, &settings, &program.to_string_lossy());
    let setup = setup.map_err(Error::input)?;
    let mut lacking = Vec::from(Token::ALL);
    lacking.retain(|&it| !setup.has_token(it));
    if let Some(lab) = lab(&settings) {
        let lab = Lab::create(&lab)?;
        for token in lacking.drain(..) {
            setup
                .set_token(token, &create_token(&lab, token)?)
                .map_err(Error::input)?;
        }
    }
    Ok((settings, setup, lacking))
}

/// Makes a folder that git passes over, since it may be in a checkout and will hold secrets.
pub(super) fn make_private_folder(dir: &Path) -> Result<()> {
    // One with other files is the user's own. A lab may have been put into a bucket first.
    let mut entries = fs::read_dir(dir).into_iter().flatten().flatten();
    if entries.any(|it| it.file_name() != "lab") {
        return Ok(());
    }
    let made = fs::create_dir_all(dir).and_then(|()| fs::write(dir.join(".gitignore"), "*\n"));
    made.map_err(|error| Error::input(error).context(format!("cannot make {}", dir.display())))
}

/// Another fleet may use the same lab, so a name that is taken gets a number.
fn create_token(lab: &Lab, token: Token) -> Result<String> {
    let role: Role = token.role().parse()?;
    let taken = lab.access().tokens()?;
    let first = format!("buildbot-{role}");
    let mut name = first.clone();
    for number in 2.. {
        if taken.iter().all(|token| token.name != name) {
            break;
        }
        name = format!("{first}-{number}");
    }
    Ok(lab.access().create_token(&name, role)?)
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
