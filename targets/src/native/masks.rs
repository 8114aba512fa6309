//! A mask: a place, a time, or a place for a time.

use framelab_model::{Rect, TimeMask, TrackKind};
use serde::Deserialize;

use super::values::Time;

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "Keys")]
pub(super) enum Mask {
    Always(Rect),
    Timed(TimeMask),
}

#[derive(Deserialize)]
#[serde(
    deny_unknown_fields,
    expecting = "a table such as { x = 0, y = 0, width = 80, height = 12 }"
)]
struct Keys {
    x: Option<u32>,
    y: Option<u32>,
    width: Option<u32>,
    height: Option<u32>,
    from: Option<Time>,
    to: Option<Time>,
    only: Option<Only>,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Only {
    Picture,
    Sound,
}

impl TryFrom<Keys> for Mask {
    type Error = String;

    fn try_from(keys: Keys) -> Result<Self, String> {
        let is_timed = keys.from.is_some() || keys.to.is_some() || keys.only.is_some();
        let need = |value: Option<u32>, key| value.ok_or_else(|| format!("missing field `{key}`"));
        let rect = match [keys.x, keys.y, keys.width, keys.height] {
            [None, None, None, None] if is_timed => None,
            [x, y, width, height] => Some(Rect {
                x: need(x, "x")?,
                y: need(y, "y")?,
                width: need(width, "width")?,
                height: need(height, "height")?,
            }),
        };
        let millis = keys.from.map_or(0, |it| it.0)..keys.to.map_or(u32::MAX, |it| it.0);
        let fault = match rect {
            Some(rect) if rect.width == 0 || rect.height == 0 => {
                "this mask covers no pixel: give it a width and a height"
            }
            Some(rect) if !is_timed => return Ok(Self::Always(rect)),
            Some(_) if keys.only == Some(Only::Sound) => {
                "sound has no place in the picture: remove `only`, or the place"
            }
            _ if millis.is_empty() => "this mask covers no time: `to` must come after `from`",
            _ => {
                let mut mask = TimeMask::new(millis);
                mask.rect = rect;
                mask.only = keys.only.map(|only| match only {
                    Only::Picture => TrackKind::Picture,
                    Only::Sound => TrackKind::Sound,
                });
                return Ok(Self::Timed(mask));
            }
        };
        Err(fault.to_owned())
    }
}
