//! Which of this machine's files a case sees.

use std::path::{Path, PathBuf};

use framelab_browser::Browser;
use framelab_model::BuildKind;

use crate::EngineData;
use crate::context::Program;
use crate::sandbox::{Grant, Sandbox};
use crate::supervisor::{Caps, Shown, Strict};

/// What counts as the system. Most of `/etc` does not, since services keep their secrets there.
const SYSTEM: &str = "/usr /bin /sbin /lib /lib32 /lib64 /sys /var/cache/fontconfig \
    /etc/alternatives /etc/chromium /etc/chromium.d /etc/fonts /etc/glvnd /etc/group /etc/hosts /etc/ld.so.cache \
    /etc/localtime /etc/nsswitch.conf /etc/os-release /etc/passwd /etc/timidity /etc/vulkan";
const FOR_NETWORK: [&str; 2] = ["/etc/resolv.conf", "/etc/ssl/certs"];
const DEVICES: [&str; 5] = [
    "/dev/null",
    "/dev/zero",
    "/dev/full",
    "/dev/random",
    "/dev/urandom",
];

/// What a case is played with.
pub(crate) struct Needs<'a> {
    pub program: &'a Program,
    /// What is started, which for a page is this program.
    pub engine: &'a Path,
    pub game: &'a Path,
    pub is_page: bool,
}

/// The paths that differ for a case, each after those that hold it.
pub(crate) fn view(
    sandbox: &Sandbox,
    needs: &Needs<'_>,
) -> (Vec<(PathBuf, Shown)>, Option<Strict>) {
    let real = |paths: &[PathBuf]| -> Vec<PathBuf> {
        paths.iter().flat_map(|it| it.canonicalize()).collect()
    };
    let hidden = real(&sandbox.hidden);
    let mut view: Vec<_> = hidden
        .iter()
        .map(|it| (it.clone(), Shown::Hidden))
        .collect();
    let mut show = |paths: Vec<PathBuf>, how| {
        let with_targets = real(&paths).into_iter().chain(
            paths
                .into_iter()
                .filter(|it| sandbox.is_strict && it.exists()),
        );
        view.extend(with_targets.map(|path| (path, how)));
    };
    let mut own = own_files(needs);
    if sandbox.is_strict {
        own.extend(SYSTEM.split(' ').map(PathBuf::from));
        own.extend(
            FOR_NETWORK
                .iter()
                .filter(|_| sandbox.has_network())
                .map(PathBuf::from),
        );
        show(DEVICES.map(PathBuf::from).into(), Shown::Writable);
        for grant in &sandbox.grants {
            match grant {
                Grant::Read(path) => own.push(path.clone()),
                Grant::Write(path) => show(vec![path.clone()], Shown::Writable),
                _ => {}
            }
        }
    } else {
        // All else is there already.
        own = real(&own);
        own.retain(|path| hidden.iter().any(|it| path.starts_with(it)));
        own.extend_from_slice(&sandbox.read_only);
    }
    show(own, Shown::ReadOnly);
    if !sandbox.is_strict {
        // These are real paths already, and there is one for every game of the shard.
        let folders = needs.program.read_only.iter();
        view.extend(folders.map(|it| (it.clone(), Shown::ReadOnly)));
    }
    view.sort();
    view.dedup();
    let strict = sandbox.is_strict.then(|| Strict {
        has_network: sandbox.has_network(),
        caps: Caps {
            memory_bytes: sandbox.memory_bytes(),
            processes: sandbox.processes(),
        },
    });
    (view, strict)
}

/// The folder of a lone program is left out: it may be the user's home.
fn own_files(needs: &Needs<'_>) -> Vec<PathBuf> {
    let Needs {
        program,
        engine,
        game,
        is_page,
    } = *needs;
    let mut files = vec![game.to_owned(), engine.to_owned()];
    match program.kind {
        BuildKind::Folder => files.push(program.root.clone()),
        _ => files.extend(EngineData::find(&program.engine).files()),
    }
    if is_page && let Ok(real) = Browser::find().map(|it| it.program) {
        files.extend(
            real.canonicalize()
                .ok()
                .and_then(|it| Some(it.parent()?.to_owned())),
        );
        files.push(real);
    }
    files
}
