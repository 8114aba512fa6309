//! What an engine can reach and use. Each thing that it reaches for is the test's own.

use std::fs;
use std::net::TcpListener;
use std::os::unix::net::UnixListener;

use framelab_model::{Ending, Outcome};
use framelab_testkit::write_script;

use crate::fixture::{Fixture, Ran, each_isolation};

fn with_overlay(test: impl Fn(Fixture)) {
    each_isolation(|fixture| {
        if fixture.isolation == "overlay" {
            test(fixture);
        }
    });
}

/// Each case is a line of bash. One more, `quiet`, does nothing wrong.
fn play(fixture: &Fixture, cases: &[(&str, &str)], flags: &[&str]) -> Ran {
    let cases = [
        cases,
        &[(
            "quiet",
            "sleep 0.5; cat data >$2/copy; echo x >/tmp/$$ && rm /tmp/$$",
        )],
    ]
    .concat();
    let arms: String = cases
        .iter()
        .map(|(name, line)| format!("{name}) {line};;\n"))
        .collect();
    write_script(&fixture.engine, "exec bash \"${0%/*}/cases\" \"$@\"");
    fixture.write(
        "bin/cases",
        format!(
            "FIXTURE='{}'\ncase $1 in\n{arms}esac",
            fixture.path("").display()
        ),
    );
    fixture.cases(&cases.iter().map(|it| it.0).collect::<Vec<_>>(), "");
    let mut run = fixture.framelab();
    let ran = fixture.finish(
        run.args([
            "run",
            "--json",
            "--confirm=0",
            "--engine=bin",
            "--exe=engine",
        ])
        .args(flags),
    );
    assert_eq!(
        ran.case("quiet").outcome,
        Outcome::Ok,
        "{:?}",
        ran.case("quiet")
    );
    ran
}

#[track_caller]
fn assert_outcomes(ran: &Ran, cases: &[(&str, &str)], outcome: Outcome) {
    for (name, _) in cases {
        assert_eq!(ran.case(name).outcome, outcome, "{:?}", ran.case(name));
    }
}

#[test]
fn no_engine_touches_the_lab_or_the_cache_and_all_else_stays_in_reach() {
    with_overlay(|fixture| {
        fixture.write("lab/cache/kept", "kept");
        let refused = [
            ("lab", "cat $FIXTURE/lab/framelab.db"),
            ("cache", "rm $FIXTURE/lab/cache/kept"),
        ];
        let allowed = [
            ("outside", "cp $FIXTURE/red.png $FIXTURE/copy.png"),
            ("void", "echo x >$FIXTURE/lab/framelab.db"),
        ];
        let ran = play(&fixture, &[refused, allowed].concat(), &[]);
        assert_outcomes(&ran, &refused, Outcome::Failed);
        assert_outcomes(&ran, &allowed, Outcome::Ok);
        assert!(fixture.path("copy.png").exists() && fixture.read("lab/cache/kept") == "kept");
        assert!(
            fixture
                .framelab()
                .arg("fsck")
                .output()
                .unwrap()
                .status
                .success()
        );
    });
}

#[test]
fn a_strict_engine_has_only_its_own_and_what_is_granted() {
    with_overlay(|fixture| {
        let server = TcpListener::bind("127.0.0.1:0").unwrap();
        let _socket = UnixListener::bind(fixture.path("socket")).unwrap();
        let connect = format!(
            "echo >/dev/tcp/127.0.0.1/{}",
            server.local_addr().unwrap().port()
        );
        fixture.write("secrets/token", "secret");
        fs::create_dir(fixture.path("shared")).unwrap();
        let grantable = [
            ("token", "cat $FIXTURE/secrets/token"),
            ("server", &*connect),
            ("write", "echo x >$FIXTURE/shared/new"),
        ];
        let never = [
            ("lab", "cat $FIXTURE/lab/framelab.db"),
            ("build", "echo x >$FIXTURE/bin/new"),
            ("game", "echo x >>$FIXTURE/game/data"),
            ("socket", "test -e $FIXTURE/socket"),
            ("system", "test -w /usr -o -w /proc/sys/vm/swappiness"),
            (
                "privileges",
                "grep -q 'CapEff:.*[1-9a-f]$' /proc/self/status",
            ),
        ];
        // Its own loopback is up, and has no such server.
        let refused = format!("({connect}) 2>&1 | grep -q refused");
        let own = [("loopback", &*refused)];
        let all = [&grantable[..], &never, &own].concat();
        let ran = play(&fixture, &all, &["--sandbox=strict"]);
        assert_outcomes(&ran, &all[..all.len() - 1], Outcome::Failed);
        assert_outcomes(&ran, &own, Outcome::Ok);
        server.set_nonblocking(true).unwrap();
        assert!(server.accept().is_err());

        let ran = play(
            &fixture,
            &all,
            &[
                "--sandbox=strict",
                "--grant=network",
                "--grant=read=secrets",
                "--grant=write=shared",
            ],
        );
        assert_outcomes(&ran, &grantable, Outcome::Ok);
        assert_outcomes(&ran, &never, Outcome::Failed);
        assert_eq!(fixture.read("shared/new"), "x\n");
        assert!(
            fixture
                .doctor(fixture.framelab(), "sandbox")
                .1
                .contains("no network, 2048 MiB")
        );
    });
}

#[test]
fn a_case_that_passes_a_cap_fails_alone_and_a_sanitizer_does_not() {
    with_overlay(|fixture| {
        let source = "#include <stdlib.h>\n#include <string.h>\n#include <unistd.h>
            int main(int count, char **words) { for (int i = atoi(words[1]); i--;) memset(malloc(1 << 20), 1, 1 << 20); sleep(2); _exit(0); }";
        fixture.compile(source, "bin/eat", &["-fsanitize=address"]);
        let over = [
            ("memory", "${0%/*}/eat 400"),
            (
                "together",
                "for i in 1 2 3 4; do ${0%/*}/eat 80 & done; wait",
            ),
            ("processes", "for i in $(seq 40); do sleep 9 & done; wait"),
        ];
        let within = [("modest", "${0%/*}/eat 80")];
        let ran = play(
            &fixture,
            &[&over[..], &within].concat(),
            &[
                "--sandbox=strict",
                "--grant=memory=200MiB",
                "--grant=processes=20",
            ],
        );
        assert_outcomes(&ran, &over, Outcome::Crashed);
        assert_outcomes(&ran, &within, Outcome::Ok);
        assert!(
            ran.case("together")
                .detail
                .as_ref()
                .unwrap()
                .contains("over 200 MiB")
        );
        assert!(
            ran.case("processes")
                .detail
                .as_ref()
                .unwrap()
                .contains("over 20 processes")
        );
    });
}

#[test]
fn a_case_that_nests_15000_folders_fails_alone() {
    each_isolation(|fixture| {
        let source = "#include <sys/stat.h>\n#include <unistd.h>\nint main() { for (int i = 15000; i--;) mkdir(\"d\", 0700), chdir(\"d\"); }";
        fixture.compile(source, "bin/nest", &[]);
        let ran = play(&fixture, &[("nest", "cd $2; ${0%/*}/nest")], &[]);
        assert_eq!(ran.output("nest").ended, Ending::OutputCap);
    });
}

#[test]
fn flags_that_cannot_hold_are_refused() {
    let fixture = Fixture::new();
    fixture.script("").cases(&["a"], "");
    for (flags, words) in [
        ("--sandbox=strict --isolation=copy", "needs an overlay"),
        ("--grant=network", "--sandbox strict"),
        ("--sandbox=strict --grant=read=absent", "cannot find"),
        ("--sandbox=strict --grant=memory=lots", "memory=SIZE"),
    ] {
        let output = fixture
            .run_command()
            .args(flags.split(' '))
            .output()
            .unwrap();
        assert!(
            output.status.code() == Some(2)
                && String::from_utf8_lossy(&output.stderr).contains(words),
            "{output:?}"
        );
    }
}

#[test]
fn the_report_says_which_sandbox_was_in_force_and_names_no_path() {
    let said = |fixture: &Fixture, flags: &[&str]| {
        play(fixture, &[], flags);
        let report = fixture
            .framelab()
            .args(["report", "latest"])
            .output()
            .unwrap();
        let text = String::from_utf8(report.stdout).unwrap();
        text.lines()
            .find_map(|it| it.strip_prefix("Sandbox: "))
            .map(str::to_owned)
    };
    each_isolation(|fixture| {
        if fixture.isolation == "overlay" {
            let flags = [
                "--sandbox=strict",
                "--grant=memory=1GiB",
                "--grant=read=bin",
            ];
            let strict = "strict, with no network, 1024 MiB, 128 processes, and paths granted: 1";
            assert_eq!(said(&fixture, &flags).unwrap(), strict);
            assert_eq!(said(&fixture, &[]).unwrap(), "open");
        } else {
            assert_eq!(said(&fixture, &[]).unwrap(), "none");
        }
    });
}
