//! A real full disk: a small tmpfs, in a mount namespace of the test's own.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::PathBuf;
use std::process::Command;
use std::{env, thread};

use framelab_testkit::skip;
use tempfile::TempDir;

use crate::rig::{Rig, assert_finished, assert_sound, errors};
use crate::server::{self, Server};
use crate::uploader::{self, Uploader, assert_kept};

/// Names the mount point, for a test that has been started again inside its namespace.
const DISK: &str = "FRAMELAB_TEST_DISK";
const PAGE: u64 = 4096;

struct Disk(PathBuf);

impl Disk {
    /// Outside the namespace, this runs the calling test inside it, and gives none.
    fn mounted() -> Option<Self> {
        if let Some(dir) = env::var_os(DISK) {
            return Some(Self(dir.into()));
        }
        let dir = TempDir::new().unwrap();
        let inside = || {
            let mount = format!("mount -t tmpfs -o size=32m none \"${DISK}\" && exec \"$@\"");
            let mut command = Command::new("unshare");
            command.args(["-rm", "sh", "-c", &mount, "sh"]);
            command.env(DISK, dir.path());
            command
        };
        if !inside().arg("true").status().is_ok_and(|it| it.success()) {
            skip("user namespaces in which a tmpfs can be mounted");
            return None;
        }
        let test = ["--exact", thread::current().name().unwrap()].map(str::to_owned);
        let output = inside()
            .arg(env::current_exe().unwrap())
            .args(test)
            .output()
            .unwrap();
        let said = String::from_utf8_lossy(&output.stdout);
        assert!(said.contains(" 1 passed"), "{said}{}", errors(&output));
        None
    }

    fn leave_only(&self, pages: u64) {
        let mut filler = File::create(self.0.join("filler")).unwrap();
        let end = io::copy(&mut io::repeat(0).take(64 << 20), &mut filler).unwrap_err();
        assert_eq!(end.kind(), io::ErrorKind::StorageFull);
        let length = filler.metadata().unwrap().len();
        filler.set_len(length - pages * PAGE).unwrap();
    }

    fn make_room(&self) {
        fs::remove_file(self.0.join("filler")).unwrap();
    }
}

#[track_caller]
fn assert_blames_the_disk(message: &str) {
    let words = ["disk is full", "No space left", "no storage space"];
    assert!(words.iter().any(|it| message.contains(it)), "{message}");
}

#[test]
fn a_runner_stops_and_can_be_resumed() {
    let Some(disk) = Disk::mounted() else { return };
    let mut rig = Rig::new();
    // In turn the disk fills as the lab is opened, as the run is planned, and among its results.
    for (build, pages) in (2..).zip([0, 2, 8, 12, 20, 28, 36, 44, 52, 60]) {
        rig.lab = disk.0.join("lab");
        if build == 2 {
            assert_finished(&rig.run(1).output().unwrap());
        }
        disk.leave_only(pages);
        let output = rig.run(build).output().unwrap();
        assert_eq!(output.status.code(), Some(3), "{pages} pages: {output:?}");
        assert_blames_the_disk(&errors(&output));
        disk.make_room();
        assert_sound(&rig.lab);
        assert_finished(&rig.carry_on(build).output().unwrap());
        rig.assert_whole(build);
    }
}

#[test]
fn a_lab_that_could_not_be_made_is_made_by_the_next_run() {
    let Some(disk) = Disk::mounted() else { return };
    let mut rig = Rig::new();
    for pages in [0, 1, 2, 9, 20, 40] {
        rig.lab = disk.0.join(format!("lab-{pages}"));
        disk.leave_only(pages);
        let output = rig.run(1).output().unwrap();
        assert_eq!(output.status.code(), Some(3), "{pages} pages: {output:?}");
        assert_blames_the_disk(&errors(&output));
        disk.make_room();
        assert_finished(&rig.carry_on(1).output().unwrap());
        rig.assert_whole(1);
        assert_sound(&rig.lab);
    }
}

#[test]
fn an_engine_that_had_no_room_for_its_frames_leaves_no_result() {
    let Some(disk) = Disk::mounted() else { return };
    let rig = Rig::new();
    assert_finished(&rig.run(1).output().unwrap());
    for (build, pages) in (2..).zip([0, 1, 2, 4]) {
        disk.leave_only(pages);
        let output = rig.run(build).env("TMPDIR", &disk.0).output().unwrap();
        disk.make_room();
        if output.status.code() == Some(3) {
            assert_blames_the_disk(&errors(&output));
            assert_finished(&rig.carry_on(build).output().unwrap());
        }
        rig.assert_whole(build);
    }
}

#[test]
fn a_server_says_so_goes_on_serving_and_recovers_by_itself() {
    let Some(disk) = Disk::mounted() else { return };
    let lab = disk.0.join("lab");
    uploader::plan(&lab, 1000);
    let token = server::token(&lab, "admin", "admin");
    let server = Server::start(&lab);
    let (mut cases, mut acknowledged) = (0..1000, Vec::new());
    let mut deliver =
        |case| Uploader::connect(&server, &token).deliver(case, |item| acknowledged.push(item));
    for pages in [0, 1, 4, 9, 16, 25, 36] {
        disk.leave_only(pages);
        let refusal = cases.find_map(|case| Some((case, deliver(case).err()?)));
        let (case, error) = refusal.expect("the disk never filled");
        assert!(error.to_string().starts_with("507 "), "{error}");
        assert_blames_the_disk(&error.to_string());
        server.get("/").expect(200);
        server.get("/runs/1").expect(200);
        disk.make_room();
        deliver(case).unwrap();
    }
    drop(server);
    assert_kept(&lab, &acknowledged);
    assert_sound(&lab);
}

#[test]
fn a_lab_on_a_full_disk_is_read_and_copied_and_gc_makes_room() {
    let Some(disk) = Disk::mounted() else { return };
    let mut rig = Rig::new();
    rig.lab = disk.0.join("lab");
    for _ in 0..4 {
        assert_finished(&rig.run(1).output().unwrap());
    }
    disk.leave_only(0);
    let copy = rig.path("copy");
    for args in [
        &["fsck"][..],
        &["report", "latest"],
        &["backup", copy.to_str().unwrap()],
        &["gc", "--keep=1"],
    ] {
        let output = rig.command(args).output().unwrap();
        assert!(output.status.success(), "{args:?}: {output:?}");
        assert!(
            args[0] != "gc" || output.stdout.starts_with(b"Removed 1 run"),
            "{output:?}"
        );
    }
    assert_sound(&rig.lab);
    assert_sound(&copy);
    rig.assert_whole(1);
}

#[test]
fn a_backup_is_read_where_nothing_can_be_written() {
    let Some(disk) = Disk::mounted() else { return };
    let mut rig = Rig::new();
    assert_finished(&rig.run(1).output().unwrap());
    let copy = disk.0.join("a copy? 100%");
    assert!(
        rig.command(&["backup"])
            .arg(&copy)
            .output()
            .unwrap()
            .status
            .success()
    );
    let mut remount = Command::new("mount");
    assert!(
        remount
            .args(["-o", "remount,bind,ro"])
            .arg(&disk.0)
            .status()
            .unwrap()
            .success()
    );
    rig.lab = copy;
    assert_sound(&rig.lab);
    rig.assert_whole(1);
    Server::start(&rig.lab).get("/runs/1").expect(200);
    let restored = rig.command(&["backup", "restored"]).output().unwrap();
    assert!(restored.status.success(), "{restored:?}");
    assert!(errors(&rig.run(2).output().unwrap()).contains("readonly"));
}

#[test]
fn a_case_that_fills_the_scratch_disk_fails_alone() {
    let Some(disk) = Disk::mounted() else { return };
    let rig = Rig::new();
    let mut run = rig.run(1);
    let script = "if [ $1 = case-0 ]; then cat /dev/zero >$2/all; sleep 1; else sleep 0.2; cp \"${0%/*}/1.png\" $2; fi";
    framelab_testkit::write_script(rig.path("build-1/play"), script);
    assert_finished(&run.env("TMPDIR", &disk.0).output().unwrap());
    for case in rig.run_of(1).unwrap().1 {
        let wanted = (case.case == "case-0").then_some("it filled the scratch disk");
        assert_eq!(
            (case.detail.as_deref(), case.picture.is_none()),
            (wanted, wanted.is_some()),
            "{case:?}"
        );
    }
}
