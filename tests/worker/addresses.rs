//! Engines run without address randomisation.

use std::process::Command;

use framelab_testkit::skip;

use crate::fixture::{Fixture, each_isolation};

const PRINTS_ADDRESSES: &str = r#"
#include <stdio.h>
#include <stdlib.h>
int main(void) { printf("%lu %lu\n", (unsigned long)malloc(1), (unsigned long)main); }"#;

/// Starts a program as a container does whose filter of system calls refuses `personality`.
const REFUSES: &str = r#"
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>
int main(int count, char **words) {
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_personality, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {4, steps};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter)) return 9;
    return execv(words[1], words + 1);
}"#;

/// Whether this machine lets a process turn randomisation off. If not, the test is skipped.
pub fn can_be_fixed() -> bool {
    let tried = Command::new("setarch").args(["-R", "true"]).status();
    let can = tried.is_ok_and(|status| status.success());
    if !can {
        skip("a system that allows `setarch -R`");
    }
    can
}

#[test]
fn an_engine_gets_the_same_addresses_in_every_run_and_in_repro() {
    if !can_be_fixed() {
        return;
    }
    each_isolation(|mut fixture| {
        fixture.engine = fixture.compile(PRINTS_ADDRESSES, "bin/engine", &[]);
        let first = fixture.cases(&["a"], "").run().log("a");
        assert_eq!(fixture.run().log("a"), first);

        let repro = |args: &[&str]| {
            let mut command = fixture.framelab();
            command
                .args(["repro", "1", "a"])
                .args(args)
                .output()
                .unwrap()
        };
        assert_eq!(repro(&[]).status.code(), Some(0));
        let printed = String::from_utf8(repro(&["--dir", "by-hand"]).stdout).unwrap();
        let by_hand = Command::new("sh").args(["-c", &printed]).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&by_hand.stdout), first);
        assert!(fixture.doctor(fixture.framelab(), "fixed addresses").0);
    });
}

#[test]
fn where_the_system_refuses_cases_still_run_and_the_doctor_says_so() {
    let level = std::fs::read_to_string("/proc/sys/kernel/randomize_va_space").unwrap();
    if level.trim() == "0" {
        return skip("a system that randomises addresses");
    }
    let fixture = Fixture::new();
    fixture.script("echo played").cases(&["a"], "");
    let container = fixture.compile(REFUSES, "container", &[]);
    let contained = || {
        let (usual, mut command) = (fixture.framelab(), Command::new(&container));
        command
            .arg(usual.get_program())
            .current_dir(fixture.path(""));
        command.envs(usual.get_envs().map(|(name, value)| (name, value.unwrap())));
        command
    };
    let ran = fixture.finish(contained().args(["run", "--json", "--engine", "bin/engine"]));
    assert_eq!(ran.log("a"), "played\n");
    let (is_ok, finding) = fixture.doctor(contained(), "fixed addresses");
    assert!(!is_ok && finding.contains("personality"), "{finding}");
}
