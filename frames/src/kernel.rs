//! The pixel comparison: two rows in, a bit for each pixel out.

use framelab_model::Rgba;

/// Pixels to a word of marks.
pub(crate) const WORD: usize = 64;

/// The rule itself. The vector code must agree with it.
pub(crate) fn differs(old: Rgba, new: Rgba, tolerance: u8) -> bool {
    old[3] | new[3] != 0 && (0..4).any(|channel| old[channel].abs_diff(new[channel]) > tolerance)
}

/// Writes a set bit for each pixel that differs, the leftmost lowest. The rows are equally long.
pub(crate) fn mark(old: &[Rgba], new: &[Rgba], tolerance: u8, marks: &mut [u64]) {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        // SAFETY: the function's one demand is AVX2, which this processor was just seen to have.
        #[allow(unsafe_code, reason = "choosing instructions at run time")]
        return unsafe { avx2::mark(old, new, tolerance, marks) };
    }
    mark_portably(old, new, tolerance, marks);
}

fn mark_portably(old: &[Rgba], new: &[Rgba], tolerance: u8, marks: &mut [u64]) {
    for ((old, new), word) in old.chunks(WORD).zip(new.chunks(WORD)).zip(marks) {
        *word = 0;
        if old != new {
            for (bit, (&old, &new)) in old.iter().zip(new).enumerate() {
                *word |= u64::from(differs(old, new, tolerance)) << bit;
            }
        }
    }
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::*;

    use framelab_model::Rgba;

    use super::{WORD, mark_portably};

    #[target_feature(enable = "avx2")]
    pub(super) fn mark(old: &[Rgba], new: &[Rgba], tolerance: u8, marks: &mut [u64]) {
        let (old_words, old_rest) = old.as_chunks::<WORD>();
        let (new_words, new_rest) = new.as_chunks::<WORD>();
        let (marks, last) = marks.split_at_mut(old_words.len());
        let limit = _mm256_set1_epi8(tolerance.cast_signed());
        for ((old, new), word) in old_words.iter().zip(new_words).zip(marks) {
            *word = mark_word(bytemuck::cast(*old), bytemuck::cast(*new), limit);
        }
        mark_portably(old_rest, new_rest, tolerance, last);
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    fn mark_word(old: [__m256i; 8], new: [__m256i; 8], limit: __m256i) -> u64 {
        let zero = _mm256_setzero_si256();
        let mut unequal = zero;
        for lane in 0..8 {
            unequal = _mm256_or_si256(unequal, _mm256_xor_si256(old[lane], new[lane]));
        }
        if _mm256_testz_si256(unequal, unequal) == 1 {
            return 0;
        }
        let mut alike = 0;
        for lane in 0..8 {
            let (old, new) = (old[lane], new[lane]);
            let distance = _mm256_or_si256(_mm256_subs_epu8(old, new), _mm256_subs_epu8(new, old));
            let excess = _mm256_subs_epu8(distance, limit);
            let alpha = _mm256_srli_epi32::<24>(_mm256_or_si256(old, new));
            // The lesser is 0 if the pixels are near, or both transparent.
            let same = _mm256_cmpeq_epi32(_mm256_min_epu32(excess, alpha), zero);
            alike |= (_mm256_movemask_ps(_mm256_castsi256_ps(same)) as u64) << (8 * lane);
        }
        !alike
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
                implementation(&old, &new, tolerance, &mut marks);
                assert_eq!(marks, expected, "{length} pixels");
            }
        }
    }
}
