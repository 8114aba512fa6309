//! A threshold as flags.

use framelab_model::{Allowance, Rect, Threshold};

#[derive(Debug, clap::Args)]
pub struct ThresholdArgs {
    /// A pixel differs when a channel differs by more than this, from 0 to 255
    #[arg(long, value_name = "N", default_value_t = Threshold::default().tolerance)]
    tolerance: u8,
    /// How many pixels may differ [default: 0]
    #[arg(long, value_name = "N")]
    pixels: Option<u64>,
    /// What percentage of the pixels may differ
    #[arg(long, value_name = "P", conflicts_with = "pixels", value_parser = percent)]
    percent: Option<f64>,
    /// Leave a rectangle out, counted from the top left; may be repeated
    #[arg(long = "mask", value_name = "X,Y,WIDTH,HEIGHT", value_parser = rectangle)]
    masks: Vec<Rect>,
}

impl ThresholdArgs {
    pub fn threshold(&self) -> Threshold {
        Threshold {
            time_masks: Vec::new(),
            tolerance: self.tolerance,
            allowance: match self.percent {
                Some(percent) => Allowance::Percent(percent),
                None => Allowance::Pixels(self.pixels.unwrap_or(0)),
            },
            masks: self.masks.clone(),
        }
    }
}

fn percent(text: &str) -> Result<f64, &'static str> {
    let number = text.strip_suffix('%').unwrap_or(text).trim().parse().ok();
    number
        .filter(|number| (0.0..=100.0).contains(number))
        .ok_or("give a number from 0 to 100, such as 0.5")
}

fn rectangle(text: &str) -> Result<Rect, &'static str> {
    let numbers: Result<Vec<u32>, _> = text.split(',').map(|part| part.trim().parse()).collect();
    match numbers.as_deref() {
        Ok(&[x, y, width, height]) if width > 0 && height > 0 => Ok(Rect {
            x,
            y,
            width,
            height,
        }),
        _ => Err("give four whole numbers, the last two above 0, such as 10,20,64,16"),
    }
}
