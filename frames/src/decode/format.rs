//! Which format a file is in, by its first bytes.

use image::ImageFormat;

/// So many of a file's first bytes are enough for [`looks_like_picture`].
pub const SIGNATURE_BYTES: usize = 18;

/// The formats that are read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Format {
    Png,
    Bmp,
    Gif,
    Jpeg,
    Pnm,
    Qoi,
    Tga,
    WebP,
}

impl Format {
    pub(super) fn of(file: &[u8]) -> Option<Self> {
        Some(match image::guess_format(file) {
            Ok(ImageFormat::Png) => Self::Png,
            Ok(ImageFormat::Bmp) => Self::Bmp,
            Ok(ImageFormat::Gif) => Self::Gif,
            Ok(ImageFormat::Jpeg) => Self::Jpeg,
            Ok(ImageFormat::Pnm) => Self::Pnm,
            Ok(ImageFormat::Qoi) => Self::Qoi,
            Ok(ImageFormat::WebP) => Self::WebP,
            _ if has_tga_header(file) => Self::Tga,
            _ => return None,
        })
    }

    pub(super) const fn name(self) -> &'static str {
        match self {
            Self::Png => "PNG",
            Self::Bmp => "BMP",
            Self::Gif => "GIF",
            Self::Jpeg => "JPEG",
            Self::Pnm => "PNM",
            Self::Qoi => "QOI",
            Self::Tga => "TGA",
            Self::WebP => "WebP",
        }
    }
}

/// TGA has no signature, so it is known by a header in which every field makes sense.
fn has_tga_header(file: &[u8]) -> bool {
    let Some(header) = file.first_chunk::<SIGNATURE_BYTES>() else {
        return false;
    };
    let (has_palette, kind, bits, layout) = (header[1], header[2], header[16], header[17]);
    matches!((has_palette, kind), (1, 1 | 9) | (0 | 1, 2 | 3 | 10 | 11))
        && matches!(bits, 8 | 15 | 16 | 24 | 32)
        && layout < 0x40
        && header[12..14] != [0, 0]
        && header[14..16] != [0, 0]
}

/// Whether a file that starts so is a picture, in a format that is read or in another. Text may
/// start with `BM` or `P1` too, so more than that is asked of it.
pub fn looks_like_picture(start: &[u8]) -> bool {
    match image::guess_format(start) {
        Ok(ImageFormat::Bmp) => start.get(15..18) == Some(&[0; 3]),
        Ok(ImageFormat::Pnm) => {
            let rest = start[2..].trim_ascii_start();
            start.get(2).is_some_and(u8::is_ascii_whitespace)
                && (matches!(rest.first(), Some(b'#' | b'0'..=b'9')) || rest.starts_with(b"WIDTH"))
        }
        // Its signature is two small numbers, with which many files start.
        Ok(ImageFormat::Ico) | Err(_) => has_tga_header(start),
        Ok(_) => true,
    }
}
