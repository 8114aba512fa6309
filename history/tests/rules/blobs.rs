//! Nothing is stored, or given out, under a digest that it does not have.

use std::fs;

use framelab_history::Error;
use framelab_model::{Blob, Digest};

use crate::fixture::{Fixture, dot};

#[test]
fn content_with_another_digest_is_refused() {
    let lab = Fixture::new();
    let blobs = lab.lab.blobs();
    for (blob, bytes) in [
        (Blob::file(Digest::of("whole")), b"who".to_vec()),
        (Blob::picture(dot(1).digest()), dot(2).to_png()),
        (Blob::picture(dot(1).digest()), b"no picture".to_vec()),
    ] {
        assert!(matches!(
            blobs.put(blob, &mut bytes.as_slice()),
            Err(Error::Invalid(_))
        ));
        assert!(!blobs.contains(blob));
    }
    assert_eq!(
        fs::read_dir(lab.dir.path().join("incoming"))
            .unwrap()
            .count(),
        0
    );
}

#[test]
fn a_damaged_blob_is_reported_asked_for_and_replaced() {
    let lab = Fixture::new();
    let blobs = lab.lab.blobs();
    let (log, other) = (
        Blob::file(blobs.add(b"a log").unwrap()),
        Blob::file(blobs.add(b"another log").unwrap()),
    );
    for damage in [
        fs::read(blobs.path(other)).unwrap(),
        Vec::new(),
        b"junk".to_vec(),
    ] {
        fs::write(blobs.path(log), damage).unwrap();
        assert_eq!(blobs.missing(&[log, other]), [log]);
        assert!(matches!(blobs.read(log), Err(Error::Damaged { .. })));
        blobs.add(b"a log").unwrap();
        assert_eq!(blobs.text(log.digest).unwrap(), "a log");
    }
}
