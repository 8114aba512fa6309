//! The page's current picture, and which of its pixels the lab lacks.

use std::io::Cursor;

use crate::{Error, Result};

const MAX_PIXELS: usize = 1 << 26;

#[derive(Default)]
pub struct Screen {
    pub width: usize,
    pub height: usize,
    /// Blue, green, red and a zero; or a one, for a pixel that has not been set.
    pixels: Vec<[u8; 4]>,
    /// The spans that have changed since they were last taken.
    changed: Vec<[u8; 4]>,
}

fn malformed() -> Error {
    Error::Page("the page sent a picture that cannot be read".into())
}

impl Screen {
    fn resize(&mut self, width: usize, height: usize) -> Result<()> {
        if (width, height) != (self.width, self.height) {
            let area = width
                .checked_mul(height)
                .filter(|it| (1..=MAX_PIXELS).contains(it))
                .ok_or_else(malformed)?;
            *self = Self {
                width,
                height,
                pixels: vec![[1; 4]; area],
                changed: Vec::new(),
            };
        }
        Ok(())
    }

    fn set(&mut self, start: usize, pixels: impl ExactSizeIterator<Item = [u8; 4]>) -> Result<()> {
        let span = start..start + pixels.len();
        let mut differs = false;
        for (own, new) in self
            .pixels
            .get_mut(span.clone())
            .ok_or_else(malformed)?
            .iter_mut()
            .zip(pixels)
        {
            differs |= std::mem::replace(own, new) != new;
        }
        if differs {
            self.changed
                .extend([start, span.len()].map(|it| (it as u32).to_le_bytes()));
            self.changed.extend_from_slice(&self.pixels[span]);
        }
        Ok(())
    }

    /// Spans of a canvas: each is its place, its length, and blue, green, red and alpha, premultiplied.
    pub fn patch(
        &mut self,
        (width, height): (usize, usize),
        background: [u8; 3],
        spans: &[u8],
    ) -> Result<()> {
        self.resize(width, height)?;
        let flatten = |&[blue, green, red, alpha]: &[u8; 4]| {
            let over = |own: u8, under: u8| {
                own.saturating_add((u32::from(under) * u32::from(!alpha) / 255) as u8)
            };
            match alpha {
                255 => [blue, green, red, 0],
                _ => [
                    over(blue, background[2]),
                    over(green, background[1]),
                    over(red, background[0]),
                    0,
                ],
            }
        };
        let mut words = spans.as_chunks().0;
        while let [start, length, rest @ ..] = words {
            let (span, next) = rest
                .split_at_checked(u32::from_le_bytes(*length) as usize)
                .ok_or_else(malformed)?;
            self.set(
                u32::from_le_bytes(*start) as usize,
                span.iter().map(flatten),
            )?;
            words = next;
        }
        Ok(())
    }

    /// A screenshot.
    pub fn replace(&mut self, png: &[u8]) -> Result<()> {
        let mut reader = png::Decoder::new(Cursor::new(png))
            .read_info()
            .map_err(|_| malformed())?;
        let (width, height) = reader.info().size();
        self.resize(width as usize, height as usize)?;
        let mut bytes = vec![0; reader.output_buffer_size().ok_or_else(malformed)?];
        let info = reader.next_frame(&mut bytes).map_err(|_| malformed())?;
        let samples = Some(info.color_type.samples())
            .filter(|it| *it >= 3)
            .ok_or_else(malformed)?;
        for (row, line) in bytes.chunks_exact(info.line_size).enumerate() {
            self.set(
                row * self.width,
                line.chunks_exact(samples)
                    .map(|it| [it[2], it[1], it[0], 0]),
            )?;
        }
        Ok(())
    }

    /// Gives what has changed to `send`, if anything has.
    pub fn take_spans(
        &mut self,
        send: impl FnOnce(&[u8]) -> std::io::Result<()>,
    ) -> std::io::Result<()> {
        if !self.changed.is_empty() {
            send(self.changed.as_flattened())?;
            self.changed.clear();
        }
        Ok(())
    }
}
