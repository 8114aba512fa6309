//! Pictures whose alpha was never written.
//!
//! Many engines read back a frame buffer whose fourth channel they leave at 0. Taken
//! literally, all their frames would be invisible and equal. So such a picture is compared and shown
//! as opaque. Its digest stays that of the pixels in its file.

use std::borrow::Cow;

use framelab_model::Rgba;

use crate::decode::Rows;
use crate::picture::Picture;

pub(crate) fn has_alpha(pixels: &[Rgba]) -> bool {
    pixels.iter().any(|pixel| pixel[3] != 0)
}

impl Picture {
    pub(crate) fn lacks_alpha(&self) -> bool {
        !has_alpha(self.pixels())
    }

    /// The picture as it is shown: opaque if its alpha is 0 throughout.
    pub fn visible(&self) -> Cow<'_, Self> {
        if self.lacks_alpha() {
            Cow::Owned(self.clone().into_opaque())
        } else {
            Cow::Borrowed(self)
        }
    }
}

/// Two pictures as they are compared. Beside a partly transparent picture, one of nothing but
/// zeros is the same transparent background with nothing on it, and not a black frame.
pub(crate) fn visible_pair<'a>(old: &'a Picture, new: &'a Picture) -> [Cow<'a, Picture>; 2] {
    [(old, new), (new, old)].map(|(picture, other)| {
        let is_clear_ground = picture.pixels().iter().all(|pixel| *pixel == [0; 4])
            && !other.lacks_alpha()
            && other.pixels().iter().any(|pixel| pixel[3] == 0);
        if is_clear_ground {
            Cow::Borrowed(picture)
        } else {
            picture.visible()
        }
    })
}

/// A PNG file that shows a picture's colours: the file itself, unless its alpha is 0 throughout.
pub fn visible_png(png: Vec<u8>) -> Vec<u8> {
    let opaque = || {
        // Nearly every picture is decided by its first row.
        let mut row = Vec::new();
        Rows::open(&png).ok()?.read(1, &mut row).ok()?;
        let picture = (!has_alpha(&row)).then(|| Picture::decode(&png).ok())??;
        picture
            .lacks_alpha()
            .then(|| picture.into_opaque().to_png())
    };
    opaque().unwrap_or(png)
}
