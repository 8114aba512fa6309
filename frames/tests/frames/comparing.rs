//! Counts, regions and ranking.

use framelab_frames::{Picture, Unreadable, count, count_files, measure};
use framelab_model::{Rect, Threshold};

use crate::{BLACK, RED, WHITE, holds, noise, picture, rect, stage};

/// The threshold's rule, a pixel at a time.
fn differing(old: &Picture, new: &Picture, threshold: &Threshold) -> Vec<(u32, u32)> {
    let places = (0..40).flat_map(|y| (0..200).map(move |x| (x, y)));
    places
        .filter(|&(x, y)| !threshold.masks.iter().any(|mask| holds(mask, x, y)))
        .filter(|&(x, y)| match (old.get(x, y), new.get(x, y)) {
            (Some([.., 0]), Some([.., 0])) | (None, None) => false,
            (Some(a), Some(b)) => a
                .iter()
                .zip(b)
                .any(|(a, b)| a.abs_diff(b) > threshold.tolerance),
            _ => true,
        })
        .collect()
}

#[test]
fn every_way_of_counting_follows_the_rule() {
    let mut random = fastrand::Rng::with_seed(7);
    for round in 0..400 {
        let mut size = || (random.u32(1..200), random.u32(1..40));
        let (first, other) = (size(), size());
        let second = if round % 3 == 0 { other } else { first };
        let rarity = [1, 3, 400][round / 3 % 3];
        let mut pixel = |_, _| match random.u32(..rarity) {
            0 => [(); 4].map(|()| [0, 0, 2, 3, 255][random.usize(..5)]),
            _ => BLACK,
        };
        let (old, new) = (
            picture(first.0, first.1, &mut pixel),
            picture(second.0, second.1, &mut pixel),
        );
        let mut length = || [random.u32(..150), random.u32(..20), u32::MAX][random.usize(..7) / 3];
        let threshold = Threshold {
            tolerance: [0, 2, 3, 254][round % 4],
            time_masks: Vec::new(),
            masks: (0..round % 5)
                .map(|_| rect(length(), length(), length(), length()))
                .collect(),
            ..Threshold::default()
        };
        let expected = differing(&old, &new, &threshold);
        let measured = measure(&old, &new, &threshold);
        let streamed = count_files(&old.to_png(), &new.to_png(), &threshold).unwrap();
        assert_eq!(
            [
                count(&old, &new, &threshold),
                measured.pixels,
                streamed.pixels
            ],
            [expected.len() as u64; 3],
            "round {round}"
        );
        assert!(
            expected
                .iter()
                .all(|&(x, y)| measured.regions.iter().any(|region| holds(region, x, y)))
        );
        assert!(measured.regions.len() <= 32 && (0.0..=1.0).contains(&measured.visibility));
    }
}

#[test]
fn large_files_are_counted_alike_and_their_damage_is_placed() {
    let threshold = Threshold::default();
    let old = picture(1100, 1003, |x, y| noise(0, x / 50, y / 50));
    for (width, height) in [(1100, 1003), (1100, 40), (30, 1200)] {
        let new = picture(width, height, |x, y| {
            noise(u32::from(x == y), x / 50, y / 50)
        });
        let (old_file, new_file) = (old.to_png(), new.to_png());
        assert_eq!(
            count_files(&old_file, &new_file, &threshold)
                .unwrap()
                .pixels,
            count(&old, &new, &threshold)
        );
        let half = |file: &[u8]| file[..file.len() / 2].to_vec();
        assert!(matches!(
            count_files(&half(&old_file), &new_file, &threshold),
            Err(Unreadable::Old(_))
        ));
        assert!(matches!(
            count_files(&old_file, &half(&new_file), &threshold),
            Err(Unreadable::New(_))
        ));
    }
}

#[test]
fn regions_are_tight_and_the_largest_comes_first() {
    let boxes: [Rect; 3] = [rect(61, 50, 70, 33), rect(3, 5, 4, 2), rect(159, 119, 1, 1)];
    let new = stage(WHITE, &boxes.map(|area| (area, RED)));
    assert_eq!(
        measure(&stage(WHITE, &[]), &new, &Threshold::default()).regions,
        boxes
    );
}

#[test]
fn larger_and_starker_changes_rank_higher_and_masked_ones_not_at_all() {
    let visibility = |boxes: &[_], masks: &[Rect]| {
        let threshold = Threshold {
            masks: masks.to_vec(),
            ..Threshold::default()
        };
        measure(&stage(WHITE, &[]), &stage(WHITE, boxes), &threshold).visibility
    };
    let (dot, sprite, faint) = (rect(9, 9, 2, 2), rect(20, 20, 30, 30), [251, 251, 251, 255]);
    let ranked = [
        &[][..],
        &[(dot, faint)],
        &[(sprite, faint)],
        &[(sprite, RED)],
        &[(rect(0, 0, 160, 119), BLACK)],
    ]
    .map(|boxes| visibility(boxes, &[]));
    assert!(ranked.is_sorted_by(|a, b| a < b), "{ranked:?}");
    assert!(visibility(&[(dot, BLACK)], &[]) > ranked[1]);
    let beside = rect(12, 9, 3, 3);
    assert_eq!(
        visibility(&[(dot, faint), (beside, BLACK)], &[beside]),
        ranked[1]
    );
}
