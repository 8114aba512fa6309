//! Every engine's table, from the source of real releases.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use framelab_testkit::{Scummvm, scummvm, write};
use serde_json::{Value, json};

use crate::engine::ask;
use crate::made_up::{noise, windows_projector};
use crate::{Fixture, text, warnings};

/// As `ci/get-detection-sources` fetches it.
pub fn release(version: &str) -> Option<PathBuf> {
    let engines = std::env::var_os("FRAMELAB_ENGINES").map(PathBuf::from);
    let tree = engines
        .map(|it| it.join("sources").join(version))
        .filter(|it| it.is_dir());
    if tree.is_none() {
        framelab_testkit::skip("$FRAMELAB_ENGINES/sources");
    }
    tree
}

/// Makes `tree`, with copies of these engines and no others.
pub fn some_engines(fixture: &Fixture, release: &Path, engines: &[&str]) {
    fs::create_dir_all(fixture.path("tree/engines")).unwrap();
    for folder in ["", "engines"] {
        for item in fs::read_dir(release.join(folder))
            .unwrap()
            .map(Result::unwrap)
        {
            let copy = fixture.path("tree").join(folder).join(item.file_name());
            if engines
                .iter()
                .any(|it| item.path().ends_with(Path::new("engines").join(it)))
            {
                assert!(
                    Command::new("cp")
                        .arg("-r")
                        .args([item.path(), copy])
                        .status()
                        .unwrap()
                        .success()
                );
            } else if !copy.exists() && !item.path().join("configure.engine").exists() {
                symlink(item.path(), copy).unwrap();
            }
        }
    }
}

#[track_caller]
fn assert_compiles(fixture: &Fixture, tree: &Path, code: &str) {
    write(
        fixture.path("check/config.h"),
        "#define SCUMM_LITTLE_ENDIAN\n#define POSIX\n",
    );
    let done = Command::new("c++")
        .args([
            "-std=c++11",
            "-fsyntax-only",
            "-DHAVE_CONFIG_H",
            "-I.",
            "-Iengines",
            "-I",
        ])
        .args([
            fixture.path("check"),
            write(fixture.path("check/main.cpp"), code),
        ])
        .current_dir(tree)
        .output()
        .unwrap();
    assert!(
        done.status.success(),
        "{:.3000}",
        String::from_utf8_lossy(&done.stderr)
    );
}

fn exported(fixture: &Fixture, lab: &str) -> Vec<Value> {
    let (json, _) = fixture.run(0, &["detect", "export", "--format", "json", "--lab", lab]);
    let mut json: Value = serde_json::from_str(&json).unwrap();
    serde_json::from_value(json["entries"].take()).unwrap()
}

fn engines(entries: &[Value]) -> BTreeSet<&str> {
    entries.iter().map(|it| text(&it["engine"])).collect()
}

#[test]
fn the_source_of_2_9_0_gives_the_entries_of_its_dump() {
    let (Some(tree), Some(engine)) = (release("2.9.0"), scummvm(Scummvm::V2_9)) else {
        return;
    };
    let fixture = Fixture::new();
    let (_, said) = fixture.run(
        0,
        &[
            "detect",
            "import",
            tree.to_str().unwrap(),
            "--lab",
            "source",
        ],
    );
    assert!(said.contains("no entries: glk, sky"), "{said}");
    let dump = ask(
        &fixture,
        &engine,
        &fixture.path(""),
        &["--dump-all-detection-entries"],
    );
    write(fixture.path("dump.dat"), dump);
    fixture.detect(&["import", "dump.dat", "--lab", "dump"]);

    let [source, dump] = ["source", "dump"].map(|lab| exported(&fixture, lab));
    assert_eq!((source.len(), engines(&source).len()), (14_701 + 761, 107));
    let dumped = |entries: &[Value]| {
        let fields = [
            "engine", "game_id", "title", "extra", "language", "platform", "files",
        ];
        let rows = entries.iter().filter(|it| it["engine"] != "scumm");
        let mut rows: Vec<_> = rows
            .map(|it| json!(fields.map(|key| &it[key])).to_string())
            .collect();
        rows.sort();
        rows
    };
    for (ours, theirs) in dumped(&source).iter().zip(dumped(&dump)) {
        assert_eq!(*ours, theirs);
    }
}

#[test]
fn the_source_of_2_7_0_is_read_whole() {
    let Some(tree) = release("2.7.0") else {
        return;
    };
    let fixture = Fixture::new();
    fixture.detect(&["import", tree.to_str().unwrap()]);
    let entries = exported(&fixture, ".framelab");
    assert_eq!((entries.len(), engines(&entries).len()), (13_017, 95));
}

/// Compiles Director's export as two more lists beside the table's own, and gives the warnings.
#[track_caller]
fn compile_export(fixture: &Fixture, tree: &Path, lab: &str) -> String {
    let (lines, said) = fixture.run(
        0,
        &["detect", "export", "--engine-id", "director", "--lab", lab],
    );
    write(fixture.path("export.h"), &lines);
    let (titles, entries) = lines.split_once("// For gameDescriptions[]").unwrap();
    let code = format!(
        "#include \"engines/director/detection.cpp\"
         #define SUPPORT_STATUS ADGF_UNSTABLE
         namespace Director {{
         const PlainGameDescriptor titles[] = {{ {titles} }};
         const DirectorGameDescription entries[] = {{ {entries} {{ AD_TABLE_END_MARKER, GID_GENERIC, 0 }} }};
         }}"
    );
    assert_compiles(fixture, tree, &code);
    said
}

#[test]
fn directors_export_compiles_and_is_imported_unchanged() {
    let Some(tree) = release("2.9.0") else {
        return;
    };
    let fixture = Fixture::new();
    let table = tree.join("engines/director/detection_tables.h");
    assert_eq!(
        fixture.detect(&["import", table.to_str().unwrap()])["added"],
        3877
    );
    assert_eq!(compile_export(&fixture, &tree, ".framelab"), "");
    fixture.detect(&["import", "export.h", "--lab", "again"]);
    let entries = exported(&fixture, ".framelab");
    assert_eq!(entries.len(), 3877);
    assert!(entries == exported(&fixture, "again"));
    assert!(
        entries
            .iter()
            .any(|it| it["flags"] == json!(["GID_TESTALL"]))
    );

    // One has lost its version, as in a dump, and one its hash and size.
    let mut odd = [entries[10].clone(), entries[11].clone()];
    odd[0]["version"] = Value::Null;
    odd[1]["files"] = json!([{ "name": "Reef", "prefix": "d", "md5": null, "size": null }]);
    odd[1]["language"] = json!("sv_SE");
    write(
        fixture.path("odd.json"),
        json!({ "entries": odd }).to_string(),
    );
    fixture.detect(&["import", "odd.json", "--lab", "odd"]);
    let said = compile_export(&fixture, &tree, "odd");
    assert!(
        said.contains("1 entry without a Director version"),
        "{said}"
    );
    assert!(
        !fs::read_to_string(fixture.path("export.h"))
            .unwrap()
            .contains("\"d:\"")
    );
}

#[test]
fn each_engine_gets_an_entry_in_its_own_form() {
    let Some(tree) = release("2.9.0") else {
        return;
    };
    let fixture = Fixture::new();
    let large = || noise(1, 3 << 19);
    let games = [
        (
            "queen",
            "queen.1",
            large(),
            "--platform dos",
            5000,
            "AD_ENTRY1s(\"queen.1\"",
        ),
        ("lure", "disk1.vga", large(), "--demo", 1024, "ADGF_DEMO"),
        ("kyra", "GEMCUT.EMC", large(), "", 1 << 20, "KYRA1_"),
        (
            "wintermute",
            "data.dcp",
            large(),
            "--engine-id wintermute --id reef --title Reef --file data.dcp",
            5000,
            "WME_WINENTRY(\"reef\"",
        ),
        (
            "scumm",
            "tentacle.000",
            large(),
            "",
            1 << 20,
            "\"tentacle\"",
        ),
        (
            "director",
            "REEF.EXE",
            windows_projector(1),
            "",
            5000,
            "WINGAME1_l(",
        ),
    ];
    some_engines(&fixture, &tree, &games.each_ref().map(|it| it.0));
    for (engine, file, content, flags, bytes, form) in games {
        fixture.game(engine, &[(file, content)]);
        let mut args = vec!["add", engine, "--table", "tree", "--language", "sv"];
        args.extend(flags.split_whitespace());
        let added = fixture.detect(&args);
        let (entry, cpp) = (&added["entry"], text(&added["cpp"]));
        assert_eq!(
            (text(&entry["engine"]), &entry["files"][0]["bytes"]),
            (engine, &json!(bytes))
        );
        assert!(cpp.contains(form) && cpp.contains("SE_SWE"), "{cpp}");
        assert!(cpp.contains(text(&entry["files"][0]["md5"])), "{cpp}");
        assert!(
            cpp.contains(&entry["files"][0]["size"].to_string()),
            "{cpp}"
        );
        assert!(!cpp.contains("UNSUPPORTED"), "{cpp}");
        assert!(!warnings(&added).contains(&"no-form"), "{added}");
        let code = format!("#include \"engines/{engine}/detection.cpp\"");
        assert_compiles(&fixture, &fixture.path("tree"), &code);
    }
    let (_, said) = fixture.run(2, &["detect", "add", "queen", "--table", "tree"]);
    assert!(said.contains("already has an entry"), "{said}");
    let (_, said) = fixture.run(2, &["detect", "add", "queen", "--engine-id", "sky"]);
    assert!(said.contains("no entry of the engine \"sky\""), "{said}");

    let (_, said) = fixture.run(2, &["detect", "add", "director", "--platform", "dos"]);
    assert!(said.contains("Director has no games for pc"), "{said}");

    let queen = &fixture.detect(&["search", "queen:queen"])["editions"][0]["edition"];
    fixture.detect(&["edit", text(queen), "--language", "fi", "--extra", "v2"]);
    let (lines, _) = fixture.run(0, &["detect", "export", "--engine-id", "queen"]);
    assert!(
        lines.contains("Common::FI_FIN") && lines.contains("\"v2\""),
        "{lines}"
    );
}

#[test]
fn a_build_is_asked_whether_it_knows_the_folder() {
    let (Some(tree), Some(engine)) = (release("2.9.0"), scummvm(Scummvm::V2_9)) else {
        return;
    };
    let fixture = Fixture::new();
    some_engines(&fixture, &tree, &["queen", "scumm"]);
    fixture.detect(&["import", "tree"]);
    let verify = |code, folder: &Path| {
        let (folder, engine) = (folder.to_str().unwrap(), engine.to_str().unwrap());
        let (answer, said) = fixture.run(code, &["detect", "verify", folder, "--engine", engine]);
        answer + &said
    };
    let answer = verify(0, &engine.join("../games/queen"));
    assert!(
        answer.contains("detects the folder as queen-pc-"),
        "{answer}"
    );
    for (name, content) in [
        ("queen.1", noise(1, 9000)),
        ("JMAN.EXE", windows_projector(1)),
    ] {
        let folder = fixture.game(name, &[(name, content)]);
        assert!(verify(2, &folder).contains("no edition with these files"));
        let id = name.split('.').next().unwrap().to_lowercase();
        fixture.detect(&["add", name, "--id", &id]);
        let answer = verify(1, &folder);
        assert!(answer.contains("unknown variant"), "{answer}");
    }
    let folder = fixture.game("scumm", &[("tentacle.000", noise(1, 9000))]);
    fixture.detect(&["add", "scumm", "--extra", "Floppy"]);
    let answer = verify(1, &folder);
    assert!(answer.contains("only guesses"), "{answer}");
}
