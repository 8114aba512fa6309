use std::path::Path;

use framelab_detection::folder::{FileError, Folder};
use framelab_detection::{Hash, Prefix};
use tempfile::TempDir;

use crate::made_up::{game, mac_binary, noise, resource_fork};

fn hash(file: &Path, prefix: Prefix) -> Result<Hash, FileError> {
    let (folder, path) = Folder::around(file)?;
    folder.hash(&path, prefix, 5000)
}

#[test]
fn every_vector_gives_scummvms_answer() {
    let Some(corpus) = framelab_testkit::corpus_with("detection/hashes.tsv") else {
        return;
    };
    let rows = std::fs::read_to_string(corpus.join("detection/hashes.tsv")).unwrap();
    assert_eq!(rows.lines().skip(1).count(), 238);
    for row in rows.lines().skip(1) {
        let [root, file, prefix, bytes, md5, size, how] = row.split('\t').collect::<Vec<_>>()[..]
        else {
            panic!("bad row: {row}");
        };
        let root = corpus.join(root.replace("vectors", "detection/vectors"));
        let (prefix, bytes) = (prefix.parse().unwrap(), bytes.parse().unwrap());
        let whole_tree = (Folder::open(&root).unwrap(), file.to_owned());
        for (folder, path) in [Folder::around(&root.join(file)).unwrap(), whole_tree] {
            let hash = match how {
                "detector" => folder.hash(&path, prefix, bytes),
                _ => folder.hash_even_if_empty(&path, prefix, bytes),
            };
            let ours = hash.map_or("- -".to_owned(), |it| format!("{} {}", it.md5, it.size));
            assert_eq!(ours, format!("{md5} {size}"), "{row}");
        }
    }
}

#[test]
fn a_huge_file_is_not_read_whole() {
    let dir = TempDir::new().unwrap();
    let path = dir.path().join("huge");
    std::fs::File::create(&path)
        .unwrap()
        .set_len(1 << 40)
        .unwrap();
    let tail = hash(&path, Prefix::FileTail).unwrap();
    assert_eq!(tail.md5, "6bf95a48f366bdf8af3a198c7b723c77");
    assert_eq!(tail.size, 1 << 40);
}

#[test]
fn each_bad_container_is_named_with_its_fault() {
    let fork = resource_fork(&[(b"CODE", noise(1, 50))]);
    let whole = mac_binary(b"APPLPJ93", b"data", &fork);
    let mut overlong = fork.clone();
    overlong[8..12].copy_from_slice(&200u32.to_be_bytes());
    let cases = [
        (
            "X",
            "X",
            whole[..whole.len() - 9].to_vec(),
            "\"X\" is MacBinary, but cut short",
        ),
        ("X", "X.rsrc", vec![255; 40], "\"X.rsrc\" has bad offsets"),
        ("X", "X.rsrc", overlong, "run past the end"),
        ("X", "._X", fork.clone(), "\"._X\" is not AppleDouble"),
        (
            "é",
            "é.rsrc",
            fork,
            "ScummVM does not look for it in \"é.rsrc\"",
        ),
    ];
    for (name, container, bytes, expected) in cases {
        let dir = TempDir::new().unwrap();
        game(&dir, &[(container, bytes)]);
        let error = hash(&dir.path().join(name), Prefix::Resource)
            .unwrap_err()
            .to_string();
        assert!(error.contains(expected), "{error}");
    }
}
