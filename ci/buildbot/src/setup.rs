//! Writes the folders of a master and its workers.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::{Invitation, Settings};

/// The settings file's name in a fleet's folder.
pub const SETTINGS_FILE: &str = "fleet.toml";
/// Settings to start from.
pub const EXAMPLE: &str = include_str!("../templates/fleet.toml");
/// The Python packages that the master needs, each at one version.
pub const REQUIREMENTS: &str = include_str!("../requirements.txt");

macro_rules! package {
    ($($name:literal,)+) => {
        &[$(($name, include_str!(concat!("../python/framelab_buildbot/", $name)))),+]
    };
}

const PACKAGE: &[(&str, &str)] = package![
    "__init__.py",
    "announced.py",
    "config.py",
    "coordinator.py",
    "dispatch.py",
    "errors.py",
    "exploring.py",
    "hook.py",
    "lab.py",
    "mirror.py",
    "placing.py",
    "poller.py",
    "process.py",
    "properties.py",
    "refs.py",
    "settings.py",
    "sidebar.html",
    "sidebar.py",
    "watchdog.py",
    "worker_steps.py",
];

/// A file of the set-up that could not be written.
#[derive(Debug, thiserror::Error)]
#[error("cannot write {}", path.display())]
pub struct SetupError {
    path: PathBuf,
    source: io::Error,
}

/// One of the lab's tokens that the master holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Token {
    /// The master's own, which plans runs.
    Ci,
    /// Given to the worker that pushes a build.
    Builder,
    /// Given to workers that run shards.
    Worker,
}

impl Token {
    pub const ALL: [Self; 3] = [Self::Ci, Self::Builder, Self::Worker];

    /// The role that it has in the lab.
    pub const fn role(self) -> &'static str {
        match self {
            Self::Ci => "ci",
            Self::Builder => "builder",
            Self::Worker => "worker",
        }
    }
}

/// A fleet's folder: `master/`, and a folder for each worker under `workers/`.
#[derive(Debug)]
pub struct Setup {
    folder: PathBuf,
}

impl Setup {
    /// Writes the set-up, or brings one up to date. Secrets that exist are kept, and so are the
    /// master's `master.cfg` and `buildbot.tac`, which may be those of an older master.
    /// `program` is the path of `framelab`, for settings that name none.
    pub fn write(folder: &Path, settings: &Settings, program: &str) -> Result<Self, SetupError> {
        let setup = Self::at(folder);
        let master = setup.master();
        put(&folder.join("requirements.txt"), REQUIREMENTS)?;
        for (name, text) in PACKAGE {
            put(&master.join("framelab_buildbot").join(name), text)?;
        }
        let resolved = settings.for_master(program);
        put(&master.join("framelab.json"), &format!("{resolved:#}\n"))?;
        for (name, text) in [
            ("master.cfg", include_str!("../templates/master.cfg")),
            ("buildbot.tac", include_str!("../templates/master.tac")),
        ] {
            if !master.join(name).exists() {
                put(&master.join(name), text)?;
            }
        }
        setup.own_secret("webhook")?;
        setup.own_secret("admin-password")?;

        for invitation in setup.invitations(settings)? {
            Self::write_worker(&folder.join("workers").join(invitation.name()), &invitation)?;
        }
        Ok(setup)
    }

    /// One that was written before.
    pub fn at(folder: &Path) -> Self {
        Self {
            folder: folder.to_owned(),
        }
    }

    /// One for each worker.
    pub fn invitations(&self, settings: &Settings) -> Result<Vec<Invitation>, SetupError> {
        let names = settings
            .workers
            .iter()
            .map(|worker| &worker.name.as_ref().0);
        let invite = |name: &String| {
            Ok(settings.invitation(name, self.own_secret(&format!("worker-{name}-password"))?))
        };
        names.map(invite).collect()
    }

    /// Writes a worker's folder, which may then be moved anywhere.
    pub fn write_worker(home: &Path, invitation: &Invitation) -> Result<(), SetupError> {
        put(
            &home.join("buildbot.tac"),
            include_str!("../templates/worker.tac"),
        )?;
        put(&home.join("info/host"), "A framelab worker\n")?;
        put_secret(
            &home.join("worker.json"),
            &format!("{:#}", invitation.for_worker()),
        )
    }

    /// One of the master's secrets.
    pub fn secret(&self, name: &str) -> Option<String> {
        read_secret(&self.secret_path(name))
    }

    /// One of the master's tokens.
    pub fn token(&self, token: Token) -> Option<String> {
        read_secret(&self.token_path(token))
    }

    /// The master's folder.
    pub fn master(&self) -> PathBuf {
        self.folder.join("master")
    }

    /// Where the master looks for a secret.
    pub fn secret_path(&self, name: &str) -> PathBuf {
        self.master().join("secrets").join(name)
    }

    /// Where the master looks for a token.
    pub fn token_path(&self, token: Token) -> PathBuf {
        self.secret_path(&format!("{}-token", token.role()))
    }

    /// Whether the master has a token.
    pub fn has_token(&self, token: Token) -> bool {
        self.token(token).is_some()
    }

    /// Gives the master a token that the lab has made.
    pub fn set_token(&self, token: Token, secret: &str) -> Result<(), SetupError> {
        put_secret(&self.token_path(token), secret)
    }

    /// A secret that only Buildbot knows, made at random the first time.
    fn own_secret(&self, name: &str) -> Result<String, SetupError> {
        let path = self.secret_path(name);
        if let Some(secret) = read_secret(&path) {
            return Ok(secret);
        }
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes).map_err(|error| SetupError {
            path: path.clone(),
            source: io::Error::other(error.to_string()),
        })?;
        let secret = format!("{:032x}", u128::from_le_bytes(bytes));
        put_secret(&path, &secret)?;
        Ok(secret)
    }
}

fn read_secret(path: &Path) -> Option<String> {
    let text = fs::read_to_string(path).ok()?;
    Some(text.trim().to_owned()).filter(|secret| !secret.is_empty())
}

fn put(path: &Path, text: &str) -> Result<(), SetupError> {
    write(path, text, false)
}

fn put_secret(path: &Path, line: &str) -> Result<(), SetupError> {
    write(path, &format!("{line}\n"), true)
}

/// A secret's folder is private too, for the tokens that people put there by hand.
fn write(path: &Path, text: &str, private: bool) -> Result<(), SetupError> {
    let attempt = || {
        let folder = path.parent().unwrap_or(path);
        fs::create_dir_all(folder)?;
        let mut options = fs::File::options();
        #[cfg(unix)]
        if private {
            use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
            fs::set_permissions(folder, fs::Permissions::from_mode(0o700))?;
            options.mode(0o600);
        }
        let mut file = options.write(true).create(true).truncate(true).open(path)?;
        file.write_all(text.as_bytes())
    };
    attempt().map_err(|source| SetupError {
        path: path.to_owned(),
        source,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_file_of_the_package_is_embedded() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("python/framelab_buildbot");
        for entry in fs::read_dir(folder).unwrap() {
            let name = entry.unwrap().file_name();
            let embedded = PACKAGE.iter().any(|(each, _)| name == *each);
            assert!(embedded || name == "__pycache__", "{name:?}");
        }
    }
}
