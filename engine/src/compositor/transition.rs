//! The pictures between two pictures of the stage, for Director's 52 transitions.

use super::pixel::Rgb;
use crate::geometry::{Point, Rect};
use crate::movie::Transition;

/// Progress is counted out of this.
const WHOLE: i32 = 1000;
/// The bands of blinds, strips and the chequerboard.
const BANDS: i32 = 16;

#[derive(Debug)]
pub struct Passage {
    width: i32,
    area: Rect,
    old: Vec<Rgb>,
    new: Vec<Rgb>,
}

/// Which picture a pixel comes from, and from where in the area.
enum Origin {
    Old(i32, i32),
    New(i32, i32),
}

impl Passage {
    /// Both pictures have this size.
    pub fn new(size: Rect, old: Vec<Rgb>, new: Vec<Rgb>, changed_area: bool) -> Self {
        let width = size.width();
        let changed = (0..)
            .zip(old.iter().zip(&new))
            .filter(|(_, (old, new))| old != new);
        let dots =
            changed.map(|(offset, _)| Rect::at(Point::new(offset % width, offset / width), 1, 1));
        let area = if changed_area {
            dots.reduce(Rect::union).unwrap_or_default()
        } else {
            size
        };
        Self {
            width,
            area,
            old,
            new,
        }
    }

    /// After `step` of `steps`.
    pub fn picture(&self, transition: Transition, step: u32, steps: u32) -> Vec<Rgb> {
        let (area, done) = (self.area, (step * WHOLE as u32 / steps) as i32);
        let offset = |x: i32, y: i32| ((area.top + y) * self.width + area.left + x) as usize;
        let mut pixels = self.new.clone();
        for y in 0..area.height() {
            for x in 0..area.width() {
                pixels[offset(x, y)] =
                    match origin(transition, done, (x, y), (area.width(), area.height())) {
                        Origin::Old(x, y) => self.old[offset(x, y)],
                        Origin::New(x, y) => self.new[offset(x, y)],
                    };
            }
        }
        pixels
    }
}

fn origin(
    transition: Transition,
    done: i32,
    (x, y): (i32, i32),
    (width, height): (i32, i32),
) -> Origin {
    let inside = |(x, y): (i32, i32)| (0..width).contains(&x) && (0..height).contains(&y);
    // Where this pixel was in a picture that has moved so far in a direction.
    let moved = |(right, down): (i32, i32), share: i32| {
        (
            x - right * (width * share / WHOLE),
            y - down * (height * share / WHOLE),
        )
    };
    let arriving = |way: (i32, i32)| {
        (
            moved(way, done).0 + way.0 * width,
            moved(way, done).1 + way.1 * height,
        )
    };
    let place = usize::from(transition.kind);
    match place {
        11..=14 => {
            let way = [(-1, 0), (1, 0), (0, 1), (0, -1)][place - 11];
            let (old, new) = (moved(way, done), arriving(way));
            if inside(old) {
                Origin::Old(old.0, old.1)
            } else {
                Origin::New(new.0, new.1)
            }
        }
        15..=22 => {
            let way = [
                (0, -1),
                (1, -1),
                (1, 0),
                (1, 1),
                (0, 1),
                (-1, 1),
                (-1, 0),
                (-1, -1),
            ][place - 15];
            let old = moved(way, done);
            if inside(old) {
                Origin::Old(old.0, old.1)
            } else {
                Origin::New(x, y)
            }
        }
        29..=36 => {
            let new = arriving(
                [
                    (0, 1),
                    (-1, 1),
                    (1, 1),
                    (-1, 0),
                    (1, 0),
                    (0, -1),
                    (-1, -1),
                    (1, -1),
                ][place - 29],
            );
            if inside(new) {
                Origin::New(new.0, new.1)
            } else {
                Origin::Old(x, y)
            }
        }
        _ if turn(transition, (x, y), (width, height)) < done => Origin::New(x, y),
        _ => Origin::Old(x, y),
    }
}

/// For the transitions in which nothing moves: how far along a pixel turns to the new picture.
fn turn(
    Transition { kind, chunk, .. }: Transition,
    (x, y): (i32, i32),
    (width, height): (i32, i32),
) -> i32 {
    let (right, down) = (x * WHOLE / width, y * WHOLE / height);
    let (left, up) = (WHOLE - 1 - right, WHOLE - 1 - down);
    let (aside, above) = ((right - left).abs(), (down - up).abs());
    let strips = |along: i32, across: i32| (along + across * BANDS / WHOLE * WHOLE / BANDS) / 2;
    let (chunk, blind) = (i32::from(chunk), |share: i32| share * BANDS % WHOLE);
    match kind {
        1 => right,
        2 => left,
        3 => down,
        4 => up,
        5 => aside,
        6 => WHOLE - 1 - aside,
        7 => above,
        8 => WHOLE - 1 - above,
        9 | 47 => aside.max(above),
        10 | 48 => WHOLE - 1 - aside.max(above),
        24 => scattered(x / (4 * chunk), y / (3 * chunk)),
        25 => scattered(x / (4 * chunk), y / (4 * chunk)),
        26 => scattered(x % 8, y % 8),
        27 => scattered(0, y / chunk),
        28 => scattered(x / chunk, 0),
        37 => blind(down),
        38 => (down * BANDS / 2 + right * BANDS / WHOLE % 2 * WHOLE / 2) % WHOLE,
        39..=46 => {
            let ways = [
                (up, right),
                (up, left),
                (right, down),
                (right, up),
                (left, down),
                (left, up),
                (down, right),
                (down, left),
            ];
            let (along, across) = ways[usize::from(kind - 39)];
            strips(along, across)
        }
        49 => blind(right),
        50 | 52 => scattered(x, y),
        _ => scattered(x / chunk, y / chunk),
    }
}

/// The same in every play.
fn scattered(x: i32, y: i32) -> i32 {
    let mixed = (x as u32 ^ (y as u32) << 16).wrapping_mul(0x9E37_79B1);
    let mixed = (mixed ^ mixed >> 15).wrapping_mul(0x85EB_CA6B);
    ((mixed ^ mixed >> 13) % WHOLE as u32) as i32
}
