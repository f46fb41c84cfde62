//! A picture as a network expects it: scaled, cropped to its centre, and normalised.

use serde_json::Value;

use crate::Result;
use crate::layers::Grid;
use crate::resize::{Filter, Span, resize};

/// A network's time and memory grow with the square of the side, or faster.
const SIDES: std::ops::RangeInclusive<usize> = 8..=1024;

pub(crate) struct Preparation {
    /// The length that the shorter side is scaled to.
    shorter: usize,
    pub crop: usize,
    /// Where the margins cannot be equal, torchvision rounds to even and transformers rounds down.
    rounds_to_even: bool,
    filter: Filter,
    mean: [f32; 3],
    deviation: [f32; 3],
}

impl Preparation {
    /// From the `pretrained_cfg` of a timm model.
    pub(crate) fn of_timm(config: &Value) -> Result<Self> {
        let read = || {
            let crop = side(&config["input_size"][1])?;
            let is_centre = config["crop_mode"].as_str().is_none_or(|mode| mode == "center");
            let share = config["crop_pct"].as_f64().filter(|share| (0.25..=1.0).contains(share))?;
            (is_centre && config["input_size"][2] == crop).then_some(Self {
                shorter: (crop as f64 / share) as usize,
                crop,
                rounds_to_even: true,
                filter: match config["interpolation"].as_str()? {
                    "bilinear" => Filter::Linear,
                    "bicubic" => Filter::Cubic,
                    _ => return None,
                },
                mean: colour(&config["mean"])?,
                deviation: colour(&config["std"])?,
            })
        };
        read().ok_or_else(|| unfit("config.json"))
    }

    /// From the `preprocessor_config.json` of a transformers model.
    pub(crate) fn of_transformers(config: &Value) -> Result<Self> {
        let read = || {
            let (shorter, crop) =
                (side(&config["size"]["shortest_edge"])?, side(&config["crop_size"]["height"])?);
            let steps = ["do_resize", "do_center_crop", "do_rescale", "do_normalize"];
            let is_usual = steps.iter().all(|step| config[step] != false);
            (is_usual && crop <= shorter && config["crop_size"]["width"] == crop).then_some(Self {
                shorter,
                crop,
                rounds_to_even: false,
                // These are Pillow's numbers.
                filter: match config["resample"].as_u64()? {
                    2 => Filter::Linear,
                    3 => Filter::Cubic,
                    _ => return None,
                },
                mean: colour(&config["image_mean"])?,
                deviation: colour(&config["image_std"])?,
            })
        };
        read().ok_or_else(|| unfit("preprocessor_config.json"))
    }

    /// As the network's authors do it.
    pub(crate) fn centre(&self, rgb: &[u8], width: usize, height: usize) -> Result<Grid> {
        self.apply(rgb, width, height, |source| {
            let scaled = (self.shorter as u64 * source as u64 / width.min(height) as u64) as usize;
            let margin = (scaled - self.crop) as f64 / 2.0;
            let start = if self.rounds_to_even { margin.round_ties_even() } else { margin } as usize;
            Span { source, scaled, kept: start..start + self.crop }
        })
    }

    /// Squeezed to a square, so that nothing is cut off.
    pub(crate) fn whole(&self, rgb: &[u8], width: usize, height: usize) -> Result<Grid> {
        self.apply(rgb, width, height, |source| Span { source, scaled: self.crop, kept: 0..self.crop })
    }

    fn apply(&self, rgb: &[u8], width: usize, height: usize, span: impl Fn(usize) -> Span) -> Result<Grid> {
        if rgb.is_empty() || width.checked_mul(height).and_then(|area| area.checked_mul(3)) != Some(rgb.len())
        {
            return Err(format!("{} bytes are no picture of {width} by {height} pixels", rgb.len()));
        }
        let pixels = resize(rgb, &span(width), &span(height), self.filter);
        let normalised = |pixel: &[u8; 3]| {
            [0, 1, 2].map(|at| (f32::from(pixel[at]) / 255.0 - self.mean[at]) / self.deviation[at])
        };
        let values: Vec<_> = pixels.as_chunks().0.iter().map(normalised).collect();
        Ok(Grid { side: self.crop, channels: 3, values: values.into_flattened() })
    }

    /// Saved states hold a digest of these, so they never change.
    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        let sizes = [self.shorter as f32, self.crop as f32, f32::from(self.filter == Filter::Cubic)];
        [sizes, self.mean, self.deviation]
            .as_flattened()
            .iter()
            .flat_map(|value| value.to_le_bytes())
            .collect()
    }
}

fn side(value: &Value) -> Option<usize> {
    usize::try_from(value.as_u64()?).ok().filter(|side| SIDES.contains(side))
}

fn colour(value: &Value) -> Option<[f32; 3]> {
    Some([value[0].as_f64()? as f32, value[1].as_f64()? as f32, value[2].as_f64()? as f32])
}

fn unfit(file: &str) -> String {
    format!(
        "{file} must ask for bilinear or bicubic scaling, a square crop from the centre of {} to {} pixels, and a mean \
         and deviation for each colour",
        SIDES.start(),
        SIDES.end()
    )
}
