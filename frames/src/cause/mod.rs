//! What accounts for the difference between two pictures, where a simple rule does.

mod moved;
mod recoloured;

use framelab_model::{Cause, Rect};

use crate::marks::Marks;
use crate::picture::Picture;
use crate::regions::union;

pub(crate) fn find(old: &Picture, new: &Picture, marks: &Marks, regions: &[Rect]) -> Option<Cause> {
    if old.size() != new.size() {
        return Some(Cause::Resized {
            old: old.size(),
            new: new.size(),
        });
    }
    let bounds = regions.iter().copied().reduce(union)?;
    let was_blank = is_blank(old);
    if was_blank != is_blank(new) {
        return Some(Cause::Blank { was_blank });
    }
    moved::find(old, new, marks, bounds).or_else(|| recoloured::find(old, new, marks))
}

fn is_blank(picture: &Picture) -> bool {
    let pixels = picture.pixels();
    pixels[1..] == pixels[..pixels.len() - 1]
}
