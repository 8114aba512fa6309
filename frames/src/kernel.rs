//! The pixel comparison: two rows in, a bit for each pixel out.

use framelab_model::Rgba;

/// Pixels to a word of marks.
pub(crate) const WORD: usize = 64;

/// The rule itself. The vector code must agree with it.
pub(crate) fn differs(old: Rgba, new: Rgba, tolerance: u8) -> bool {
    old[3] | new[3] != 0 && (0..4).any(|channel| old[channel].abs_diff(new[channel]) > tolerance)
}

/// Writes a set bit for each pixel that differs, the leftmost lowest, and counts them. The rows
/// are equally long.
pub(crate) fn mark(old: &[Rgba], new: &[Rgba], tolerance: u8, marks: &mut [u64]) -> u32 {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("popcnt") {
        // SAFETY: the function demands only these two features, which were just seen to be there.
        #[allow(unsafe_code, reason = "choosing instructions at run time")]
        return unsafe { avx2::mark(old, new, tolerance, marks) };
    }
    mark_portably(old, new, tolerance, marks)
}

fn mark_portably(old: &[Rgba], new: &[Rgba], tolerance: u8, marks: &mut [u64]) -> u32 {
    let mut count = 0;
    for ((old, new), word) in old.chunks(WORD).zip(new.chunks(WORD)).zip(marks) {
        *word = 0;
        if old != new {
            for (bit, (&old, &new)) in old.iter().zip(new).enumerate() {
                *word |= u64::from(differs(old, new, tolerance)) << bit;
            }
            count += word.count_ones();
        }
    }
    count
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::*;

    use framelab_model::Rgba;

    use super::{WORD, mark_portably};

    #[target_feature(enable = "avx2,popcnt")]
    pub(super) fn mark(old: &[Rgba], new: &[Rgba], tolerance: u8, marks: &mut [u64]) -> u32 {
        let (old_words, old_rest) = old.as_chunks::<WORD>();
        let (new_words, new_rest) = new.as_chunks::<WORD>();
        let (marks, last) = marks.split_at_mut(old_words.len());
        let limit = _mm256_set1_epi8(tolerance.cast_signed());
        let mut count = 0;
        for ((old, new), word) in old_words.iter().zip(new_words).zip(marks) {
            let [old, new]: [[[__m256i; 4]; 2]; 2] = [bytemuck::cast(*old), bytemuck::cast(*new)];
            let (left, right) = (
                alike_32(old[0], new[0], limit),
                alike_32(old[1], new[1], limit),
            );
            *word = !(u64::from(left) | u64::from(right) << 32);
            count += word.count_ones();
        }
        count + mark_portably(old_rest, new_rest, tolerance, last)
    }

    /// A set bit for each of 32 pixels that does not differ.
    #[inline]
    #[target_feature(enable = "avx2")]
    fn alike_32(old: [__m256i; 4], new: [__m256i; 4], limit: __m256i) -> u32 {
        // For each pixel a number below 256, which is 0 if the two are near or both transparent.
        let unlike = |old, new| {
            let (most, least) = (_mm256_max_epu8(old, new), _mm256_min_epu8(old, new));
            let excess = _mm256_subs_epu8(_mm256_sub_epi8(most, least), limit);
            _mm256_min_epu32(excess, _mm256_srli_epi32::<24>(most))
        };
        let bytes = _mm256_packus_epi16(
            _mm256_packus_epi32(unlike(old[0], new[0]), unlike(old[1], new[1])),
            _mm256_packus_epi32(unlike(old[2], new[2]), unlike(old[3], new[3])),
        );
        // Packing works within each half of a register, which shuffles the pixels in fours.
        let bytes = _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
        _mm256_movemask_epi8(_mm256_cmpeq_epi8(bytes, _mm256_setzero_si256())).cast_unsigned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_implementation_follows_the_rule() {
        let mut random = fastrand::Rng::with_seed(1);
        for length in 0..300_usize {
            let tolerance = [0, 2, 127, 128, 254, 255][length % 6];
            let mut pixel = || [(); 4].map(|()| [0, 0, 1, 2, 3, 128, 129, 255][random.usize(..8)]);
            let old: Vec<Rgba> = (0..length).map(|_| pixel()).collect();
            let new: Vec<Rgba> = (0..length)
                .map(|x| if x < 70 { old[x] } else { pixel() })
                .collect();
            let mut expected = vec![0; length.div_ceil(WORD)];
            for x in 0..length {
                expected[x / WORD] |= u64::from(differs(old[x], new[x], tolerance)) << (x % WORD);
            }
            for implementation in [mark, mark_portably] {
                let mut marks = vec![u64::MAX; expected.len()];
                let count = implementation(&old, &new, tolerance, &mut marks);
                assert_eq!(
                    count,
                    expected.iter().map(|word| word.count_ones()).sum::<u32>()
                );
                assert_eq!(marks, expected, "{length} pixels");
            }
        }
    }
}
