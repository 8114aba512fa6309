//! A case's exact command, as text for a shell.

use std::ffi::{OsStr, OsString};
use std::fmt::Write;
use std::fs;
use std::io::Read;
use std::path::Path;
use std::process::Command;

use framelab_worker::{Invocation, Screen};

use crate::Context;

/// A `debugger` is shell text to go in front of the engine.
pub(super) fn text(
    run: &Invocation,
    screen: Screen,
    debugger: Option<&str>,
    context: &Context,
) -> String {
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
