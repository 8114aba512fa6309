//! Boxes round the pixels that differ.

use std::cmp::Reverse;

use framelab_model::Rect;

use crate::kernel::WORD;
use crate::marks::Marks;

/// The side of a tile. Marks in tiles that touch belong to one region.
pub(crate) const TILE: u32 = 8;
/// Past this many regions, the last box holds all the small ones.
const MAX_REGIONS: usize = 32;

/// The marks in squares of 8×8, each a word with a byte for a row.
pub(crate) struct Tiles {
    columns: usize,
    tiles: Vec<u64>,
}

impl Tiles {
    pub(crate) fn of(marks: &Marks) -> Self {
        let size = marks.size();
        let columns = (size.width as usize).next_multiple_of(WORD) / TILE as usize;
        let mut tiles = vec![0; columns * size.height.div_ceil(TILE) as usize];
        for y in 0..size.height {
            let band = &mut tiles[(y / TILE) as usize * columns..][..columns];
            for (tiles, &word) in band.as_chunks_mut::<8>().0.iter_mut().zip(marks.row(y)) {
                if word != 0 {
                    for (tile, byte) in tiles.iter_mut().zip(word.to_le_bytes()) {
                        *tile |= u64::from(byte) << (y % TILE * 8);
                    }
                }
            }
        }
        Self { columns, tiles }
    }

    /// The top left corner of each tile that has marks, and how many it has.
    pub(crate) fn marked(&self) -> impl Iterator<Item = ((u32, u32), u32)> {
        let tiles = self
            .tiles
            .iter()
            .enumerate()
            .filter(|(_, tile)| **tile != 0);
        tiles.map(|(index, tile)| (self.corner(index), tile.count_ones()))
    }

    /// Boxes that together hold every mark, largest first, none inside an earlier one.
    pub(crate) fn regions(&self) -> Vec<Rect> {
        let mut waiting: Vec<bool> = self.tiles.iter().map(|&tile| tile != 0).collect();
        let mut found = Vec::new();
        for start in 0..waiting.len() {
            if waiting[start] {
                found.push(self.flood(start, &mut waiting));
            }
        }
        let by_size = |region: &Rect| Reverse(u64::from(region.width) * u64::from(region.height));
        found.sort_by_key(by_size);
        let mut regions: Vec<Rect> = Vec::new();
        for region in found {
            if regions.iter().any(|larger| larger.contains(&region)) {
                continue;
            }
            match regions.get_mut(MAX_REGIONS - 1) {
                Some(rest) => *rest = union(*rest, region),
                None => regions.push(region),
            }
        }
        regions.sort_by_key(by_size);
        regions
    }

    fn flood(&self, start: usize, waiting: &mut [bool]) -> Rect {
        let rows = self.tiles.len() / self.columns;
        let mut region = self.bounds(start);
        let mut stack = vec![start];
        waiting[start] = false;
        while let Some(index) = stack.pop() {
            region = union(region, self.bounds(index));
            let (column, row) = (index % self.columns, index / self.columns);
            for row in row.saturating_sub(1)..rows.min(row + 2) {
                for column in column.saturating_sub(1)..self.columns.min(column + 2) {
                    let neighbour = row * self.columns + column;
                    if std::mem::take(&mut waiting[neighbour]) {
                        stack.push(neighbour);
                    }
                }
            }
        }
        region
    }

    fn corner(&self, index: usize) -> (u32, u32) {
        (
            (index % self.columns) as u32 * TILE,
            (index / self.columns) as u32 * TILE,
        )
    }

    /// The tight box round the marks of a tile that has some.
    fn bounds(&self, index: usize) -> Rect {
        let tile = self.tiles[index];
        let columns = tile.to_le_bytes().into_iter().fold(0, |all, row| all | row);
        let (x, y) = self.corner(index);
        let (left, top) = (columns.trailing_zeros(), tile.trailing_zeros() / 8);
        Rect {
            x: x + left,
            y: y + top,
            width: TILE - columns.leading_zeros() - left,
            height: TILE - tile.leading_zeros() / 8 - top,
        }
    }
}

/// The smallest box that holds both.
pub(crate) fn union(a: Rect, b: Rect) -> Rect {
    let (x, y) = (a.x.min(b.x), a.y.min(b.y));
    Rect {
        x,
        y,
        width: a.right().max(b.right()) - x,
        height: a.bottom().max(b.bottom()) - y,
    }
}
