//! The user's files never change, and no case sees another's writes.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;

use framelab_model::{Outcome, Verdict};

use crate::fixture::{Fixture, each_isolation};

#[test]
fn each_case_finds_the_game_as_the_user_left_it() {
    each_isolation(|fixture| {
        for name in [
            "game/sub/kept",
            "game/gone",
            "game/same-size",
            "outside/file",
            "outside/folder/file",
        ] {
            fixture.write(name, "original\n");
        }
        for (link, target) in [
            ("absolute", fixture.path("outside/file")),
            ("sub/relative", "../../outside/file".into()),
            ("folder", "../outside/folder".into()),
            ("inside", "data".into()),
            ("chain", "absolute".into()),
            ("dangling", fixture.path("outside/new")),
            ("sub/circle", "..".into()),
        ] {
            symlink(target, fixture.path("game").join(link)).unwrap();
        }
        fixture.script(
            r#"set -e
            cat data gone same-size absolute sub/relative sub/kept folder/file inside chain | uniq -c
            echo * folder/* sub/*; ls -A "$HOME" "$TMPDIR" "$2" | grep -c .; ls .. | grep -c mine || :
            for file in absolute sub/relative folder/file folder/new inside chain dangling new ../mine "$HOME/a" "$TMPDIR/a" "$2/a"; do
                echo "$1" >>"$file"
            done
            touch -r same-size stamp; echo ORIGINAL >same-size; touch -r stamp same-size
            rm -r gone sub; ln -s "$FIXTURE/outside" sub; mkdir gone; chmod 0 gone folder"#,
        );
        let ran = fixture.cases(&["a", "b", "c"], "").run_with(&["--jobs=1"]);
        let listing = "absolute chain data folder gone inside same-size sub folder/file sub/kept sub/relative";
        for case in ["a", "b", "c"] {
            assert_eq!(
                ran.log(case),
                format!("      9 original\n{listing}\n3\n0\n")
            );
            assert_eq!(ran.case(case).outcome, Outcome::Ok);
        }
        for name in [
            "game/data",
            "game/gone",
            "game/sub/kept",
            "outside/file",
            "outside/folder/file",
        ] {
            assert_eq!(fixture.read(name), "original\n");
        }
        for (folder, entries) in [("outside", 2), ("outside/folder", 1), ("game", 9)] {
            assert_eq!(fs::read_dir(fixture.path(folder)).unwrap().count(), entries);
        }
    });
}

#[test]
fn a_game_is_not_copied_for_each_case() {
    each_isolation(|fixture| {
        fixture.cases(&["a", "b"], "");
        fixture
            .script(r#"stat -c %z data >>"$FIXTURE/changed"; echo x >new; sleep 0.05"#)
            .run_with(&["--jobs=1", "--confirm=0"]);
        let times = fixture.read("changed");
        let [first, second] = times.lines().collect::<Vec<_>>()[..] else {
            panic!("{times}")
        };
        assert_eq!(first, second);
    });
}

#[test]
fn an_overlay_also_guards_the_real_folder_and_hides_other_cases() {
    each_isolation(|fixture| {
        if fixture.isolation == "overlay" {
            fixture.script(r#"(echo x >>"$FIXTURE/game/data") 2>/dev/null; ls ../.. | grep -c ."#);
            let ran = fixture.cases(&["a", "b"], "").run();
            assert_eq!([ran.log("a"), ran.log("b")], ["1\n", "1\n"]);
            assert_eq!(fixture.read("game/data"), "original\n");
        }
    });
}

#[test]
fn the_environment_is_clean() {
    each_isolation(|fixture| {
        fixture.script(
            r#"echo "${FRAMELAB_TOKEN-none} ${DISPLAY-none} $SDL_VIDEODRIVER $MINE $HOME"; cat"#,
        );
        fixture.cases(&["a"], "env = { MINE = '{case}!' }");
        let ran = fixture.finish(
            fixture
                .run_command()
                .env("FRAMELAB_TOKEN", "secret")
                .env("DISPLAY", ":0"),
        );
        assert_eq!(ran.log("a"), "none none dummy a! <scratch>/home\n");
    });
}

#[test]
fn any_name_will_do_for_a_folder_or_a_case() {
    each_isolation(|fixture| {
        let folder = r#" a,b:c\d "e" 日本語"#;
        let cases = [
            " leading blank",
            "xn--File IO-oa82b",
            "ムービー",
            "-n",
            "$(a); {out}",
        ];
        for case in cases {
            fixture.write(format!("{folder}/{case}"), case);
        }
        fixture.write(
            fixture.path(folder).join(OsStr::from_bytes(b"caf\x8e")),
            "old",
        );
        fixture.script(r#"cat "./$1" caf*; cp "$RED" "$2/$1.png""#);
        fixture.target(&format!(
            "driver = 'command'\npath = '{folder}'\ncases = {cases:?}\ncommand = ['{{engine}}', '{{case}}', '{{out}}']\nframes = '*.png'"
        ));
        let ran = fixture.run();
        for case in cases {
            assert_eq!(ran.log(case), format!("{case}old\n"));
            assert_eq!(ran.frame_names(case), [case]);
        }
    });
}

#[test]
fn the_lab_and_its_scratch_may_lie_in_the_games_folder() {
    each_isolation(|fixture| {
        fixture.script("cat game/data; echo x >game/data");
        fixture.target("driver = 'command'\npath = '.'\ncases = ['a']\ncommand = ['{engine}']");
        assert_eq!(fixture.run().log("a"), "original\n");
        assert_eq!(fixture.run().case("a").verdict, Verdict::Same);
    });
}

#[test]
fn without_namespaces_the_lab_falls_back_to_a_copy() {
    each_isolation(|mut fixture| {
        if fixture.isolation == "copy" {
            return;
        }
        fixture
            .script("cat data; echo x >data")
            .cases(&["a", "b"], "");
        // A namespace of the test's own, in which no further one may be made.
        let confined = |fixture: &Fixture| {
            let run = fixture.run_command();
            let mut command = std::process::Command::new("unshare");
            command.args([
                "-r",
                "sh",
                "-c",
                r#"echo 0 >/proc/sys/user/max_user_namespaces && exec "$@""#,
                "sh",
            ]);
            command
                .arg(run.get_program())
                .args(run.get_args())
                .current_dir(fixture.path(""));
            command.envs(run.get_envs().map(|(name, value)| (name, value.unwrap())));
            command
        };
        let refused = confined(&fixture).output().unwrap();
        assert_eq!(refused.status.code(), Some(3));
        assert!(String::from_utf8_lossy(&refused.stderr).contains("cannot isolate"));

        fixture.isolation = "auto";
        let ran = fixture.finish(&mut confined(&fixture));
        assert_eq!([ran.log("a"), ran.log("b")], ["original\n"; 2]);
        assert_eq!(fixture.read("game/data"), "original\n");
    });
}
