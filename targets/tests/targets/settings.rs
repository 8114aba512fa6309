use framelab_model::{Digest, Driver};
use serde_json::json;

use crate::{HEAD, Project};

#[test]
fn every_setting_of_the_scummvm_driver_arrives() {
    let project = Project::with(&[
        "game/A.DIR",
        "game/B.DIR",
        "game/base/A.BMP",
        "logs/A.log",
        "b.png",
    ]);
    let target = project.target(
        r#"
        cases = ["*.DIR"]
        edition = "warlock-win"
        game_id = "director"
        debugflags = "fast, text"
        screenshots = true
        args = ["--extrapath=fonts"]
        env = { TZ = "UTC", LEVEL = 3 }
        config = { gamma_correction = false }
        builtin = { frames = 7, args = ["--rules=6"], state = true }
        threshold = { tolerance = 3, pixels = 10 }
        masks = [{ x = 1, y = 2, width = 3, height = 4 }]
        expected = "logs/{stem}.log"
        reference = "{path}/base/{stem}.BMP"
        timeout = "1m 30s"
        limits = { log = "1MiB", output = "2 GB", frames = 50 }
        log = { errors = ['^FATAL'], ignore = 'ALSA', replay = [], masks = ['\d+ms'] }
        traces = { masks = ["clock"], tolerance = 1 }

        [target.case."B*"]
        threshold = { percent = 1 }
        timeout = 2
        args = ["-d1"]
        expected = false

        [target.case."?.DIR"]
        args = ["-d2"]

        [target.case."B.DIR"]
        masks = [{ x = 0, y = 0, width = 9, height = 9 }]
        reference = [{ picture = "b.png", frame = 2, threshold = { tolerance = 25 } }]
        "#,
    );
    let first = json!({"x": 1, "y": 2, "width": 3, "height": 4});
    let both = json!([first, {"x": 0, "y": 0, "width": 9, "height": 9}]);
    let shared = json!({"tolerance": 3, "allowance": {"pixels": 10}, "masks": [first]});
    let file = |name: &str| json!({"name": name, "digest": Digest::of(name)});
    let expected = json!({
        "id": "t",
        "edition": "warlock-win",
        "cases": [
            {"name": "A.DIR", "args": ["-d2"], "expected": file("logs/A.log"),
             "references": [{"frame": null, "picture": {"name": "base/A.BMP", "digest": Digest::of("game/base/A.BMP")}, "threshold": shared}]},
            {"name": "B.DIR", "args": ["-d1", "-d2"], "timeout_ms": 2000,
             "threshold": {"tolerance": 3, "allowance": {"percent": 1.0}, "masks": both},
             "references": [{"frame": "2", "picture": file("b.png"),
                             "threshold": {"tolerance": 25, "allowance": {"percent": 1.0}, "masks": both}}]},
        ],
        "driver": {"kind": "scummvm", "game_id": "director", "debugflags": ["fast", "text", "screenshot"],
                   "config": {"gamma_correction": "false"}},
        "args": ["--extrapath=fonts"],
        "env": {"TZ": "UTC", "LEVEL": "3"},
        "builtin": {"frames": 7, "args": ["--rules=6"], "state": true},
        "threshold": shared,
        "log": {"errors": ["^FATAL"], "ignore": ["ALSA"], "replay": [], "masks": [r"\d+ms"]},
        "traces": {"masks": ["clock"], "tolerance": 1.0},
        "limits": {"timeout_ms": 90_000, "log_bytes": 1 << 20, "output_bytes": 2_000_000_000, "frames": 50},
    });
    assert_eq!(target, serde_json::from_value(expected).unwrap());
}

#[test]
fn every_setting_of_the_command_driver_arrives() {
    let target = Project::with(&["game/data"]).target(
        r#"
        driver = "command"
        cases = ["intro"]
        command = ["{engine}", "{case}", "{out}", "${OUT} {print}"]
        setup = ["mkdir", "saves"]
        frames = "{out}/*.png"
        exit_codes = { 3 = "failed", 077 = "no_output" }
        traces.files = "*.jsonl"
        "#,
    );
    let expected = json!({
        "kind": "command", "command": ["{engine}", "{case}", "{out}", "${OUT} {print}"], "setup": ["mkdir", "saves"],
        "frames": "*.png", "exit_codes": {"3": "failed", "77": "no_output"},
    });
    assert_eq!(json!(target.driver), expected);
    assert_eq!(target.traces.files.as_deref(), Some("*.jsonl"));
}

#[test]
fn scummvm_takes_screenshots_unless_told_otherwise() {
    let project = Project::with(&["game/a"]);
    for (setting, flags) in [
        ("", "fewframesonly,fast,screenshot"),
        ("screenshots = false", "fewframesonly,fast"),
        ("debugflags = ['fast']", "fast"),
        ("sdl = { frames = 60, skip = 2 }", ""),
    ] {
        let Driver::Scummvm(driver) = project.target(&format!("cases = ['a']\n{setting}")).driver
        else {
            panic!()
        };
        assert_eq!(driver.debugflags.join(","), flags);
    }
}

#[test]
fn the_way_a_file_was_saved_makes_no_difference() {
    let project = Project::with(&["game/ダ"]);
    let text = format!("{HEAD}cases = [\n  'ダ',\n]\n");
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let read = |bytes: &[u8]| {
        project
            .read(bytes)
            .unwrap()
            .resolve()
            .targets
            .remove(0)
            .target
    };
    assert_eq!(read(windows.as_bytes()), read(text.as_bytes()));
    assert_eq!(read(&utf16), read(text.as_bytes()));
}
