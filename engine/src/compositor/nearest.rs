//! Director's rule for the palette entry that is nearest to a colour.
//!
//! It is not a distance. The colour cube is cut into 32×32×32 cells, and a box grows around each
//! entry until the cells are shared out. The rule was fitted on the 1,792 results of arithmetic and
//! blending in the screenshot INK8COL of Director 4 for Windows, and gives every one of them.

use crate::movie::Palette;

const SIDE: usize = 32;

/// The index for each cell.
#[derive(Debug)]
pub struct InverseTable(Vec<Option<u8>>);

/// The cells that one entry has reached.
struct Region {
    /// The lowest and the highest cell, by channel.
    bounds: [[usize; 2]; 3],
    growing: [[bool; 2]; 3],
}

impl InverseTable {
    pub fn new(palette: &Palette) -> Self {
        let mut table = Self(vec![None; SIDE * SIDE * SIDE]);
        let mut regions = Vec::new();
        for (index, &colour) in (0..=255).zip(palette.colours()) {
            let bounds = cell(colour).map(|centre| [centre; 2]);
            table.claim(bounds, index);
            regions.push(Region {
                bounds,
                growing: [[true; 2]; 3],
            });
        }
        for _ in 1..SIDE {
            for (index, region) in (0..=255).zip(&mut regions) {
                table.grow(region, index);
            }
        }
        // Boxes that have all stopped can leave a pocket between them.
        for position in 0..table.0.len() {
            table.0[position].get_or_insert_with(|| closest(palette, position));
        }
        table
    }

    pub fn index(&self, colour: [u8; 3]) -> u8 {
        let [red, green, blue] = cell(colour);
        self.0[(red * SIDE + green) * SIDE + blue].unwrap_or_default()
    }

    /// Moves each face out by one cell, blue first. A face that gains nothing moves for the last time.
    fn grow(&mut self, region: &mut Region, index: u8) {
        for (channel, side) in [(2, 0), (2, 1), (1, 0), (1, 1), (0, 0), (0, 1)] {
            let next = region.bounds[channel][side].wrapping_add_signed([-1, 1][side]);
            if region.growing[channel][side] && next < SIDE {
                region.bounds[channel][side] = next;
                let mut face = region.bounds;
                face[channel] = [next; 2];
                region.growing[channel][side] = self.claim(face, index);
            }
        }
    }

    /// Takes the free cells of a box, and says whether there were any.
    fn claim(&mut self, [reds, greens, blues]: [[usize; 2]; 3], index: u8) -> bool {
        let mut gained = false;
        for red in reds[0]..reds[1] + 1 {
            for green in greens[0]..greens[1] + 1 {
                let row = (red * SIDE + green) * SIDE;
                for cell in &mut self.0[row + blues[0]..row + blues[1] + 1] {
                    if cell.is_none() {
                        (*cell, gained) = (Some(index), true);
                    }
                }
            }
        }
        gained
    }
}

fn cell(colour: [u8; 3]) -> [usize; 3] {
    colour.map(|channel| ((usize::from(channel) + 4) / 8).min(SIDE - 1))
}

fn closest(palette: &Palette, position: usize) -> u8 {
    let wanted = [
        position / (SIDE * SIDE),
        position / SIDE % SIDE,
        position % SIDE,
    ];
    let distance = |index: &u8| {
        let own = cell(palette.colours()[usize::from(*index)]);
        own.into_iter()
            .zip(wanted)
            .map(|(own, wanted)| own.abs_diff(wanted))
            .max()
    };
    (0..=255).min_by_key(distance).unwrap_or_default()
}
