use crate::{HEAD, Project, told};

#[test]
fn a_bad_setting_is_refused_at_its_line_with_a_mend() {
    let project = Project::with(&["game/a"]);
    for (setting, says) in [
        (
            "treshold = { pixels = 1 }",
            "unknown key `treshold`; did you mean `threshold`?",
        ),
        ("threshold = { pixel = 1 }", "did you mean `pixels`?"),
        (
            "threshold = { zzz = 1 }",
            "the keys here are: tolerance, pixels, percent",
        ),
        ("threshold = { pixels = 1, percent = 1 }", "never both"),
        ("threshold = { tolerance = 256 }", "from 0 to 255"),
        ("threshold = { pixels = -1 }", "whole number from 0"),
        ("threshold = { percent = nan }", "from 0 to 100"),
        ("threshold = 2", "{ tolerance = 2, pixels = 0 }"),
        (
            "masks = [{ x = 0, y = 0, width = 0, height = 1 }]",
            "covers no pixel",
        ),
        (
            "masks = [{ x = 0, y = 0, width = 1 }]",
            "`height` is missing",
        ),
        ("driver = 'scumvm'", "did you mean `scummvm`?"),
        ("driver = 'command'", "needs a command"),
        ("frames = '*.png'", "belongs to the command driver"),
        (
            "config = { a = 1 }\ndriver = 'command'",
            "belongs to the scummvm driver",
        ),
        (
            "command = ['{engin}']\ndriver = 'command'",
            "did you mean {engine}?",
        ),
        (
            "exit_codes = { 256 = 'ok' }\ndriver = 'command'\ncommand = ['x']",
            "from 0 to 255",
        ),
        ("exit_codes = { 1 = 'bad' }", "not one of: ok, failed"),
        ("frames = '../*.png'", "cannot lead out"),
        ("timeout = 'soon'", r#""30s""#),
        ("timeout = 0", "above zero"),
        ("timeout = '-1s'", "above zero"),
        ("limits = { log = '8 Mbit' }", r#""8MiB""#),
        ("log = { errors = ['('] }", "unclosed group"),
        ("exclude = ['[a']", "not a pattern"),
        ("args = '--fast'", "a list in [ ]"),
        (r#"args = ["\u0000"]"#, "NUL"),
        (r#"config = { a = "1\n[b]" }"#, "one line"),
        ("env = { 'A=B' = 1 }", "only letters"),
        ("sdl = { frames = 0 }", "from 1"),
        ("traces = { tolerance = 1 }", "add files"),
        ("expected = ['a', 'b']", "one expected file"),
        ("reference = { picure = 'a' }", "did you mean `picture`?"),
        ("expected = 'a'\ndata = 'build'", "come with the build"),
        ("case.a.timout = 1", "did you mean `timeout`?"),
        (r#"edition = "games\demo""#, "single quotes"),
        ("edition = “a”", "straight quotes"),
        ("name = 'again'", "duplicate key"),
    ] {
        let Err(mistake) = project.read(format!("{HEAD}cases = ['a']\n{setting}\n")) else {
            panic!("{setting} passed")
        };
        let told = told(&mistake);
        assert!(
            told.contains("framelab.toml:5:") && told.contains(says),
            "{setting}: {told}"
        );
    }
}

#[test]
fn a_file_that_would_run_nothing_or_one_name_twice_is_refused() {
    let project = Project::with(&[]);
    let target = format!("{HEAD}cases = ['a']\n");
    for (text, says) in [
        (Vec::new(), "holds no target"),
        (HEAD.into(), "`cases` is missing"),
        (format!("{HEAD}cases = []").into(), "needs a case"),
        (
            target.replace("[[target]]", "[target]").into(),
            "double brackets",
        ),
        (
            target.replace("target", "targets").into(),
            "did you mean `target`?",
        ),
        (
            target.repeat(2).into(),
            ":6:8: target \"t\": an earlier target has this name",
        ),
        (b"# caf\xe9".into(), ":1:6: this is not UTF-8"),
    ] {
        let told = told(&project.read(text).unwrap_err());
        assert!(told.contains(says), "{told}");
    }
}

#[test]
fn a_message_cannot_steer_the_terminal() {
    let project = Project::with(&[]);
    for text in ["\"\\u001b[2J\" = 1", "a = '\u{1b}[2J'"] {
        let mut shown = String::new();
        let handler = miette::GraphicalReportHandler::new_themed(miette::GraphicalTheme::none());
        handler
            .render_report(&mut shown, &project.read(text).unwrap_err())
            .unwrap();
        assert!(
            shown.contains("[2J") && !shown.contains('\u{1b}'),
            "{shown:?}"
        );
    }
}

#[test]
fn no_cut_or_damaged_file_causes_a_panic() {
    let project = Project::with(&["game/é"]);
    let toml = format!(
        "{HEAD}cases = ['é*']\nthreshold = {{ pixels = 1 }}\r\n[target.case.'é']\nexpected = '{{stem}}'\n"
    );
    let mut refused = 0;
    for text in [toml, crate::upstream::entry("é", "")] {
        for at in 0..text.len() {
            let (start, end) = text.as_bytes().split_at(at);
            for bytes in [start.to_vec(), [start, &end[1..]].concat()] {
                let mistake = project
                    .read(bytes)
                    .and_then(|file| file.resolve().runnable())
                    .err();
                refused += mistake
                    .map(|it| format!("{:?}", miette::Report::new(it)))
                    .iter()
                    .count();
            }
        }
    }
    assert!(refused > 300, "{refused}");
}
