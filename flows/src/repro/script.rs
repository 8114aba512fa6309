//! A case's exact command, as text for a shell, with a folder made ready for it.

use std::ffi::{OsStr, OsString};
use std::fmt::Write;
use std::fs::{self, Permissions};
use std::io::{self, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use framelab_model::Tree;
use framelab_targets::{HashCache, snapshot};
use framelab_worker::{Invocation, Layout, LocalBuild, Screen, invocation_in};

use crate::probe::Subject;
use crate::{Context, Error, Refusal, Result};

/// Copies the game into `dir`, which is empty, writes what the engine needs beside it, and gives
/// the command. A `debugger` is shell text to go in front of the engine.
pub(super) fn prepare(
    subject: &Subject,
    build: &LocalBuild,
    dir: &Path,
    screen: Screen,
    debugger: Option<&str>,
    context: &Context,
) -> Result<String> {
    let data = subject.folder_on(build).ok_or(Refusal::NotInBuild)?;
    let layout = Layout {
        engine: build
            .root
            .join(Tree::decode_path(&build.build.exe).map_err(Error::input)?),
        game: dir.join("game"),
        scratch: dir.to_owned(),
        data,
    };
    let tree = snapshot(&layout.data, &mut HashCache::default()).map_err(Error::input)?;
    let made = copy(&tree, &layout.data, &layout.game).and_then(|()| {
        let run = invocation_in(
            &build.root,
            &subject.target,
            &subject.target.cases[0],
            build.build.kind,
            &layout,
            screen,
        )?;
        run.folders.iter().try_for_each(fs::create_dir_all)?;
        run.files
            .iter()
            .try_for_each(|(path, bytes)| fs::write(path, bytes))?;
        Ok(run)
    });
    let run = made.map_err(|error| {
        Error::system(error).context(format!("cannot set the case up in {}", dir.display()))
    })?;
    Ok(text(&run, screen, debugger, context))
}

fn copy(tree: &Tree, from: &Path, to: &Path) -> io::Result<()> {
    let path = |text: &str| Tree::decode_path(text).map_err(io::Error::other);
    fs::create_dir_all(to)?;
    for folder in &tree.empty_folders {
        fs::create_dir_all(to.join(path(folder)?))?;
    }
    for file in &tree.files {
        let (original, copy) = (from.join(path(&file.path)?), to.join(path(&file.path)?));
        copy.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::copy(original, &copy)?;
        fs::set_permissions(
            &copy,
            Permissions::from_mode(if file.executable { 0o755 } else { 0o644 }),
        )?;
    }
    Ok(())
}

fn text(run: &Invocation, screen: Screen, debugger: Option<&str>, context: &Context) -> String {
    // A window needs the user's display, and a debugger the terminal.
    let mut env = if screen == Screen::Headless && debugger.is_none() {
        "env -i"
    } else {
        "env"
    }
    .to_owned();
    if can_fix_addresses(context) {
        env.insert_str(0, "setarch -R ");
    }
    if screen == Screen::Window {
        env += r#" XAUTHORITY="${XAUTHORITY:-$HOME/.Xauthority}""#;
    }
    for (name, value) in &run.env {
        let mut pair = OsString::from(format!("{name}="));
        pair.push(value);
        let _ = write!(env, " {}", quote(&pair));
    }
    let words = |words: &[OsString]| {
        words
            .iter()
            .map(|word| quote(word))
            .collect::<Vec<_>>()
            .join(" ")
    };
    let mut steps = vec![format!("cd {}", quote(run.cwd.as_os_str()))];
    if !run.setup.is_empty() {
        steps.push(format!("{env} \\\n  {}", words(&run.setup)));
    }
    let front = match debugger {
        // A debugger cannot load a launcher script, but follows the shell into what that starts.
        Some(debugger)
            if run
                .command
                .first()
                .is_some_and(|program| is_script(program.as_ref())) =>
        {
            format!("{debugger} /bin/sh ")
        }
        Some(debugger) => format!("{debugger} "),
        None => String::new(),
    };
    steps.push(format!("{env} \\\n  {front}{}", words(&run.command)));
    format!("({})\n", steps.join(" &&\n"))
}

/// Whether a shell can turn address randomisation off, as the lab does.
fn can_fix_addresses(context: &Context) -> bool {
    let tried = Command::new("setarch").args(["-R", "true"]).output();
    let works = tried.is_ok_and(|output| output.status.success());
    if !works {
        context.warn("`setarch -R` does not work here, so the command gets random addresses");
    }
    works
}

fn is_script(program: &Path) -> bool {
    let mut start = [0; 2];
    fs::File::open(program)
        .and_then(|mut file| file.read_exact(&mut start))
        .is_ok()
        && start == *b"#!"
}

/// One word for any POSIX shell. Control characters and bytes that are not text are left to
/// `printf`, so that the command is safe to show in a terminal.
fn quote(word: &OsStr) -> String {
    let bytes = word.as_encoded_bytes();
    if !bytes.is_empty()
        && bytes
            .iter()
            .all(|byte| byte.is_ascii_alphanumeric() || b"_-+=:,./@".contains(byte))
    {
        return word.to_string_lossy().into_owned();
    }
    let printed = |byte: &u8| format!(r#"'"$(printf '\{byte:03o}')"'"#);
    let mut quoted = "'".to_owned();
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            match character {
                '\'' => quoted += r"'\''",
                // A command's output loses its last line feeds, so `printf` cannot give one.
                '\n' => quoted.push('\n'),
                _ if character.is_control() => {
                    quoted.extend(character.to_string().as_bytes().iter().map(printed))
                }
                _ => quoted.push(character),
            }
        }
        quoted.extend(chunk.invalid().iter().map(printed));
    }
    quoted + "'"
}

#[cfg(test)]
mod tests {
    use std::os::unix::ffi::OsStrExt;

    use super::*;

    #[test]
    fn the_shell_gives_back_any_word() {
        for word in [
            &b""[..],
            b"plain.dir",
            b" it's $(echo x) `y` \"*\" \\",
            b"a\n",
            b"\x1b[2J\x83\x65",
            "日本語".as_bytes(),
        ] {
            let quoted = quote(OsStr::from_bytes(word));
            assert!(!quoted.contains('\x1b'));
            let output = std::process::Command::new("sh")
                .args(["-c", &format!("printf %s {quoted}")])
                .output()
                .unwrap();
            assert_eq!(output.stdout, word);
        }
    }
}
