//! The user's files never change, and no case sees another's writes.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;

use framelab_model::{Outcome, Verdict};

use crate::desk::{Desk, each_isolation};

#[test]
fn each_case_finds_the_game_as_the_user_left_it() {
    each_isolation(|desk| {
        for name in [
            "game/sub/kept",
            "game/gone",
            "game/same-size",
            "outside/file",
            "outside/folder/file",
        ] {
            desk.write(name, "original\n");
        }
        for (link, target) in [
            ("absolute", desk.path("outside/file")),
            ("sub/relative", "../../outside/file".into()),
            ("folder", "../outside/folder".into()),
            ("inside", "data".into()),
            ("chain", "absolute".into()),
            ("dangling", desk.path("outside/new")),
            ("sub/circle", "..".into()),
        ] {
            symlink(target, desk.path("game").join(link)).unwrap();
        }
        desk.script(
            r#"set -e
            cat data gone same-size absolute sub/relative sub/kept folder/file inside chain | uniq -c
            echo * folder/* sub/*; ls -A "$HOME" "$TMPDIR" "$2" | grep -c .; ls .. | grep -c mine || :
            for file in absolute sub/relative folder/file folder/new inside chain dangling new ../mine "$HOME/a" "$TMPDIR/a" "$2/a"; do
                echo "$1" >>"$file"
            done
            touch -r same-size stamp; echo ORIGINAL >same-size; touch -r stamp same-size
            rm -r gone sub; ln -s "$DESK/outside" sub; mkdir gone; chmod 0 gone folder"#,
        );
        let ran = desk.cases(&["a", "b", "c"], "").run_with(&["--jobs=1"]);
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
            assert_eq!(desk.read(name), "original\n");
        }
        for (folder, entries) in [("outside", 2), ("outside/folder", 1), ("game", 9)] {
            assert_eq!(fs::read_dir(desk.path(folder)).unwrap().count(), entries);
        }
    });
}

#[test]
fn a_game_is_not_copied_for_each_case() {
    each_isolation(|desk| {
        desk.cases(&["a", "b"], "");
        desk.script(r#"stat -c %z data >>"$DESK/changed"; echo x >new; sleep 0.05"#)
            .run_with(&["--jobs=1", "--confirm=0"]);
        let times = desk.read("changed");
        let [first, second] = times.lines().collect::<Vec<_>>()[..] else {
            panic!("{times}")
        };
        assert_eq!(first, second);
    });
}

#[test]
fn an_overlay_also_guards_the_real_folder_and_hides_other_cases() {
    each_isolation(|desk| {
        if desk.isolation == "overlay" {
            desk.script(r#"(echo x >>"$DESK/game/data") 2>/dev/null; ls ../.. | grep -c ."#);
            let ran = desk.cases(&["a", "b"], "").run();
            assert_eq!([ran.log("a"), ran.log("b")], ["1\n", "1\n"]);
            assert_eq!(desk.read("game/data"), "original\n");
        }
    });
}

#[test]
fn the_environment_is_clean() {
    each_isolation(|desk| {
        desk.script(
            r#"echo "${FRAMELAB_TOKEN-none} ${DISPLAY-none} $SDL_VIDEODRIVER $MINE $HOME"; cat"#,
        );
        desk.cases(&["a"], "env = { MINE = '{case}!' }");
        let ran = desk.finish(
            desk.run_command()
                .env("FRAMELAB_TOKEN", "secret")
                .env("DISPLAY", ":0"),
        );
        assert_eq!(ran.log("a"), "none none dummy a! <scratch>/home\n");
    });
}

#[test]
fn any_name_will_do_for_a_folder_or_a_case() {
    each_isolation(|desk| {
        let folder = r#" a,b:c\d "e" 日本語"#;
        let cases = [
            " leading blank",
            "xn--File IO-oa82b",
            "ムービー",
            "-n",
            "$(a); {out}",
        ];
        for case in cases {
            desk.write(format!("{folder}/{case}"), case);
        }
        desk.write(desk.path(folder).join(OsStr::from_bytes(b"caf\x8e")), "old");
        desk.script(r#"cat "./$1" caf*; cp "$RED" "$2/$1.png""#);
        desk.target(&format!(
            "driver = 'command'\npath = '{folder}'\ncases = {cases:?}\ncommand = ['{{engine}}', '{{case}}', '{{out}}']\nframes = '*.png'"
        ));
        let ran = desk.run();
        for case in cases {
            assert_eq!(ran.log(case), format!("{case}old\n"));
            assert_eq!(ran.frame_names(case), [case]);
        }
    });
}

#[test]
fn the_lab_and_its_scratch_may_lie_in_the_games_folder() {
    each_isolation(|desk| {
        desk.script("cat game/data; echo x >game/data");
        desk.target("driver = 'command'\npath = '.'\ncases = ['a']\ncommand = ['{engine}']");
        assert_eq!(desk.run().log("a"), "original\n");
        assert_eq!(desk.run().case("a").verdict, Verdict::Same);
    });
}

#[test]
fn without_namespaces_the_lab_falls_back_to_a_copy() {
    each_isolation(|mut desk| {
        if desk.isolation == "copy" {
            return;
        }
        desk.script("cat data; echo x >data").cases(&["a", "b"], "");
        // A namespace of the test's own, in which no further one may be made.
        let confined = |desk: &Desk| {
            let run = desk.run_command();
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
                .current_dir(desk.path(""));
            command.envs(run.get_envs().map(|(name, value)| (name, value.unwrap())));
            command
        };
        let refused = confined(&desk).output().unwrap();
        assert_eq!(refused.status.code(), Some(3));
        assert!(String::from_utf8_lossy(&refused.stderr).contains("cannot isolate"));

        desk.isolation = "auto";
        let ran = desk.finish(&mut confined(&desk));
        assert_eq!([ran.log("a"), ran.log("b")], ["original\n"; 2]);
        assert_eq!(desk.read("game/data"), "original\n");
    });
}
