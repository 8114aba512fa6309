//! Pictures as a grid of exact hashes, to follow small things through a play.

use crate::Picture;

/// A cell with more looks than this is never at rest.
const MAX_LOOKS: usize = 16;

/// A hash of each of a picture's 40 × 25 cells, row by row.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Cells(Vec<u32>);

impl Cells {
    pub const COLUMNS: usize = 40;
    pub const ROWS: usize = 25;
    pub const COUNT: usize = Self::COLUMNS * Self::ROWS;

    pub fn of(picture: &Picture) -> Self {
        let size = picture.size();
        let (width, height) = (size.width as usize, size.height as usize);
        let mut hashes = vec![0u32; Self::COUNT];
        // Some 8 × 8 pixels of each cell are enough to notice a thing that a person could.
        let step = (height / Self::ROWS / 8).max(1);
        let rows = picture.pixels().chunks_exact(width.max(1)).enumerate();
        for (y, row) in rows.step_by(step) {
            let hashes = &mut hashes[y * Self::ROWS / height * Self::COLUMNS..][..Self::COLUMNS];
            for (column, hash) in hashes.iter_mut().enumerate() {
                let edge = |column: usize| column * width / Self::COLUMNS;
                for &pixel in row[edge(column)..edge(column + 1)].iter().step_by(step) {
                    *hash =
                        (hash.rotate_left(5) ^ u32::from_le_bytes(pixel)).wrapping_mul(0x9e37_79b9);
                }
            }
        }
        Self(hashes)
    }

    /// For each of some pictures, how many of its cells look as they do in none of the `others`.
    /// A cell that is never at rest in those is not counted.
    pub fn count_unseen(pictures: &[Self], others: &[Self]) -> Vec<usize> {
        let mut seen = vec![Vec::new(); Self::COUNT];
        for (cell, hash) in others.iter().flat_map(|it| it.0.iter().enumerate()) {
            if seen[cell].len() <= MAX_LOOKS && !seen[cell].contains(hash) {
                seen[cell].push(*hash);
            }
        }
        let is_unseen =
            |(hash, seen): &(&u32, &Vec<u32>)| seen.len() <= MAX_LOOKS && !seen.contains(hash);
        pictures
            .iter()
            .map(|it| it.0.iter().zip(&seen).filter(is_unseen).count())
            .collect()
    }
}

/// A time for which a cell looked the same.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hold {
    pub hash: u32,
    pub from: u32,
    pub to: u32,
}

/// Collects each cell's holds from the pictures of a play.
#[derive(Debug, Clone)]
pub struct Holds {
    least_millis: u32,
    open: Vec<Hold>,
    closed: Vec<Vec<Hold>>,
}

impl Holds {
    /// Shorter ones are dropped.
    pub fn of_at_least(least_millis: u32) -> Self {
        Self {
            least_millis,
            open: Vec::new(),
            closed: vec![Vec::new(); Cells::COUNT],
        }
    }

    pub fn add(&mut self, millis: u32, cells: &Cells) {
        let begun = |&hash| Hold {
            hash,
            from: millis,
            to: millis,
        };
        if self.open.is_empty() {
            self.open = cells.0.iter().map(begun).collect();
        }
        for ((open, closed), hash) in self.open.iter_mut().zip(&mut self.closed).zip(&cells.0) {
            if open.hash != *hash {
                if millis.saturating_sub(open.from) >= self.least_millis {
                    closed.push(Hold {
                        to: millis,
                        ..*open
                    });
                }
                *open = begun(hash);
            }
        }
    }

    /// For each cell, its holds in order, in a play that ended then.
    pub fn until(mut self, end: u32) -> Vec<Vec<Hold>> {
        for (open, closed) in self.open.iter().zip(&mut self.closed) {
            if end.saturating_sub(open.from) >= self.least_millis {
                closed.push(Hold { to: end, ..*open });
            }
        }
        self.closed
    }
}
