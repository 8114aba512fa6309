//! A program that a failed build left in place, on its way to a server.

use std::os::unix::fs::symlink;

use framelab_testkit::{Repo, write, write_script};

use crate::rig::{Ran, Rig, framelab};

#[test]
fn push_plan_and_run_name_another_commits_build() {
    let rig = Rig::start();
    rig.run("--commit one");
    let said = "the build for commit two is the very build that run 1 had for commit one";
    let pushed = rig.as_ci("build push --engine build --commit two");
    let build = pushed.code(0).says(said).out();
    rig.as_ci(&format!("plan --build {build}"))
        .code(0)
        .says(said);
    rig.as_ci(&format!("plan --build {build} --commit one"))
        .code(0)
        .says("is the very build that was pushed for commit two");
    rig.as_ci("run --engine build --commit two")
        .code(0)
        .says(said);
}

#[test]
fn clearing_removes_the_programs_and_nothing_else() {
    let (repo, outside) = (Repo::init(), tempfile::tempdir().unwrap());
    let path = |name: &str| repo.path().join(name);
    write_script(path("dist/scummvm"), "exec ./scummvm.bin ./shared");
    write_script(path("tracked/scummvm.bin"), "tracked");
    repo.commit("launcher");
    write_script(path("dist/scummvm.bin"), "stripped");
    write_script(path("obj/scummvm.bin"), "with symbols");
    write_script(path("obj/tool"), "a compiler");
    write(path("obj/main.o"), "object");
    let shared = write_script(outside.path().join("shared"), "not ours");
    symlink(shared, path("dist/shared")).unwrap();
    let clear = |dir, engine| Ran::of(framelab(dir).args(["build", "clear", "--engine", engine]));
    clear(repo.path(), "dist").code(0).says("obj/scummvm.bin");
    clear(repo.path(), "dist/shared").code(0);
    assert_eq!(
        repo.git(&["status", "--porcelain", "-uall"]),
        "?? dist/shared\n?? obj/main.o\n?? obj/tool"
    );
    assert!(path("dist/shared").exists());
    clear(outside.path(), "shared").code(2).says("git checkout");
}
