//! A worker's cache, in front of a lab on this machine.

use std::fs;
use std::path::PathBuf;

use framelab_history::Lab;
use framelab_model::{Blob, Digest, Tree, TreeEntry};
use framelab_targets::{HashCache, snapshot};
use framelab_testkit::{write, write_script};
use framelab_worker::remote::{Cache, Checkout, TransferError, push};
use tempfile::TempDir;
use tokio::runtime::Runtime;

struct Fixture {
    lab: Lab,
    cache: Cache,
    runtime: Runtime,
    dir: TempDir,
}

impl Fixture {
    fn new(limit: u64) -> Self {
        let dir = TempDir::new().unwrap();
        Self {
            lab: Lab::create(dir.path().join("lab")).unwrap(),
            cache: Cache::open(&dir.path().join("cache"), limit).unwrap(),
            runtime: Runtime::new().unwrap(),
            dir,
        }
    }

    fn source(&self, name: &str) -> PathBuf {
        self.dir.path().join("sources").join(name)
    }

    fn push(&self, name: &str) -> Digest {
        let root = self.source(name);
        let tree = snapshot(&root, &mut HashCache::default()).unwrap();
        self.runtime
            .block_on(push::tree(&self.lab, &tree, &root))
            .unwrap();
        tree.digest()
    }

    /// Pushes a game of one file of 10,000 bytes.
    fn game(&self, letter: &str) -> Digest {
        write(self.source(letter).join("data"), letter.repeat(10_000));
        self.push(letter)
    }

    fn check_out(&self, digest: Digest) -> Result<Checkout, TransferError> {
        self.runtime
            .block_on(self.cache.check_out(&self.lab, digest))
    }

    fn lose(&self, content: &str) {
        fs::remove_file(self.lab.blobs().path(Blob::file(Digest::of(content)))).unwrap();
    }
}

#[test]
fn a_folder_comes_back_as_it_was_and_shares_files_with_the_last() {
    let fixture = Fixture::new(Cache::DEFAULT_LIMIT);
    let source = fixture.source("build");
    write_script(source.join("bin/100% odd\r"), "true");
    write(source.join("same but plain"), "#!/bin/sh\ntrue\n");
    write(source.join("twice/a"), "large");
    write(source.join("twice/b"), "large");
    fs::create_dir(source.join("empty")).unwrap();
    let is_exact = |digest| {
        let checkout = fixture.check_out(digest).unwrap();
        snapshot(&checkout.root, &mut HashCache::default())
            .unwrap()
            .digest()
            == digest
    };
    assert!(is_exact(fixture.push("build")));

    write(source.join("new"), "new");
    let second = fixture.push("build");
    fixture.lose("large");
    assert!(is_exact(second));
}

#[test]
fn what_was_changed_in_the_cache_is_fetched_again() {
    let fixture = Fixture::new(Cache::DEFAULT_LIMIT);
    let game = fixture.game("a");
    let root = fixture.check_out(game).unwrap().root;
    fs::write(root.join("data"), "b".repeat(10_000)).unwrap();
    fs::write(root.join("planted"), "").unwrap();

    let root = fixture.check_out(game).unwrap().root;
    assert_eq!(
        fs::read_to_string(root.join("data")).unwrap(),
        "a".repeat(10_000)
    );
    assert!(!root.join("planted").exists());
}

#[test]
fn the_least_recently_used_goes_first_and_what_is_in_use_stays() {
    let fixture = Fixture::new(35_000);
    let [a, b, c, d] = ["a", "b", "c", "d"].map(|letter| fixture.game(letter));
    let held = fixture.check_out(a).unwrap();
    let [_, c, b, _] = [b, c, b, d].map(|game| fixture.check_out(game).unwrap().root);
    assert_eq!(
        [&held.root, &b, &c].map(|root| root.exists()),
        [true, true, false]
    );
    assert!(fixture.cache.size() <= 35_000);
}

#[test]
fn a_list_of_files_cannot_lead_out_of_the_cache() {
    let fixture = Fixture::new(Cache::DEFAULT_LIMIT);
    let digest = fixture.lab.blobs().add(b"x").unwrap();
    let outside = fixture.dir.path().join("escaped");
    for path in ["../../../../../../escaped", outside.to_str().unwrap()] {
        let files = vec![TreeEntry {
            path: path.into(),
            digest,
            size: 1,
            executable: false,
        }];
        let tree = Tree {
            files,
            ..Tree::default()
        };
        let tree = fixture.lab.blobs().add(&tree.to_blob()).unwrap();
        assert!(matches!(
            fixture.check_out(tree),
            Err(TransferError::BadPath(_))
        ));
    }
    assert!(!outside.exists());
    assert!(matches!(
        fixture.check_out(digest),
        Err(TransferError::NotATree(_))
    ));
}
