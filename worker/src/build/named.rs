//! The programs, libraries and data files that a launcher script or a target's settings name.

use std::path::{Path, PathBuf};

use framelab_model::{Driver, Target};
use rustix::fs::{Access, access};
use walkdir::WalkDir;

use super::dependencies::{files_in, is_of_system};
use super::engine_data::is_data_file;
use super::libraries::is_library;
use crate::collect::read_plain;

/// A longer script is an archive that unpacks itself.
const MAX_SCRIPT_BYTES: u64 = 1 << 20;

/// What a script starts: its interpreter, and what it names by an absolute path.
pub(super) fn by_script(program: &Path) -> Vec<PathBuf> {
    if !super::start_of(program).is_ok_and(|start| start.starts_with(b"#!")) {
        return Vec::new();
    }
    let script = (program.canonicalize()).and_then(|real| read_plain(&real, MAX_SCRIPT_BYTES));
    let script = String::from_utf8_lossy(&script.unwrap_or_default()).into_owned();
    let first_line = script.lines().next().unwrap_or_default().split_whitespace();
    let started = script.lines().filter_map(|line| {
        let command = line.trim_start().strip_prefix("exec ")?;
        command.split_whitespace().next()
    });
    let programs = first_line.skip(1).chain(started).filter_map(on_path);
    let words = script.split(|c: char| c.is_whitespace() || "\"'=:;!()".contains(c));
    programs
        .chain(words.flat_map(|word| loadable(word.as_ref())))
        .collect()
}

/// What a target's commands, arguments, variables and engine settings name. `lone_in` is the folder
/// of a lone program, whose digest does not cover what `{build}` leads to.
pub(super) fn by_target(target: &Target, lone_in: Option<&Path>) -> Vec<PathBuf> {
    let mut texts: Vec<&String> = target.args.iter().chain(target.env.values()).collect();
    texts.extend(target.cases.iter().flat_map(|case| &case.args));
    let mut files = Vec::new();
    match &target.driver {
        Driver::Scummvm(driver) => texts.extend(driver.config.values()),
        Driver::Command(driver) => {
            for command in [&driver.command, &driver.setup] {
                files.extend(command.first().and_then(|program| on_path(program)));
                texts.extend(command);
            }
        }
    }
    for word in texts.iter().flat_map(|text| text.split(['=', ':'])) {
        match (word.split_once("{build}"), lone_in) {
            (None, _) => files.extend(loadable(word.as_ref())),
            (Some(_), None) => {}
            (Some((_, inside)), Some(root)) => {
                // What a placeholder stands for may be anything in the folder before it.
                let inside = Path::new(inside.trim_start_matches('/')).iter();
                let inside = inside.take_while(|part| !part.to_string_lossy().contains('{'));
                files.extend(all_under(root, &inside.collect::<PathBuf>()));
            }
        }
    }
    files
}

fn all_under(root: &Path, inside: &Path) -> Vec<PathBuf> {
    // The program's own folder may be a source tree, or the user's home.
    if inside.as_os_str().is_empty() {
        return loadable(root);
    }
    let entries = WalkDir::new(root.join(inside)).follow_links(true);
    let entries = entries.into_iter().flatten();
    let files = entries.filter(|entry| entry.file_type().is_file());
    files.map(walkdir::DirEntry::into_path).collect()
}

/// Other files are left out, as they are more often written than read.
fn loadable(path: &Path) -> Vec<PathBuf> {
    let is_loaded = |file: &Path| is_library(file) || is_data_file(file);
    if !path.is_absolute() {
        Vec::new()
    } else if path.is_file() && (is_loaded(path) || is_program(path)) {
        vec![path.to_owned()]
    } else if is_of_system(path) || path.parent().is_none() {
        Vec::new()
    } else {
        files_in(path, is_loaded)
    }
}

fn is_program(path: &Path) -> bool {
    path.is_file() && access(path, Access::EXEC_OK).is_ok()
}

fn on_path(name: &str) -> Option<PathBuf> {
    let folders = crate::driver::search_path();
    let mut places = std::env::split_paths(&folders).map(|folder| folder.join(name));
    places.find(|place| place.is_absolute() && is_program(place))
}
