//! Residual networks (He et al. 2016), with timm's names for the weights.

use super::Network;
use crate::Result;
use crate::layers::pointwise::{add, keep_greater, relu};
use crate::layers::{Convolution, Grid, Kernel};
use crate::tensors::Tensors;

pub(super) const ARCHITECTURES: [&str; 5] = ["resnet18", "resnet34", "resnet50", "resnet101", "resnet152"];
const NORM_EPSILON: f32 = 1e-5;

pub(super) struct ResNet {
    stem: Convolution,
    blocks: Vec<Block>,
}

struct Block {
    path: Vec<Convolution>,
    shortcut: Option<Convolution>,
}

impl ResNet {
    pub(super) fn new(tensors: &Tensors) -> Result<Self> {
        let (mut channels, mut blocks) = (3, Vec::new());
        let stem = convolution(tensors, ["conv1", "bn1"], &mut channels, 7, 2)?;
        for stage in 1..=4 {
            for index in 0.. {
                let name = format!("layer{stage}.{index}");
                if index > 0 && !tensors.has(&format!("{name}.conv1.weight")) {
                    break;
                }
                let stride = if stage > 1 && index == 0 { 2 } else { 1 };
                blocks.push(Block::new(tensors, &name, &mut channels, stride)?);
            }
        }
        Ok(Self { stem, blocks })
    }
}

impl Network for ResNet {
    fn summary(&self, picture: Grid) -> Vec<f32> {
        let grid = self.patches(picture);
        let mut sums = vec![0.0; grid.channels];
        grid.values.chunks(grid.channels).for_each(|pixel| add(&mut sums, pixel));
        sums.iter().map(|sum| sum / grid.side.pow(2) as f32).collect()
    }

    fn patches(&self, picture: Grid) -> Grid {
        self.blocks.iter().fold(relu_and_pool(&self.stem.apply(&picture)), |grid, block| block.apply(&grid))
    }
}

impl Block {
    fn new(tensors: &Tensors, name: &str, channels: &mut usize, stride: usize) -> Result<Self> {
        let is_bottleneck = tensors.has(&format!("{name}.conv3.weight"));
        let steps: &[_] = if is_bottleneck { &[(1, 1), (3, stride), (1, 1)] } else { &[(3, stride), (3, 1)] };
        let (mut beside, mut path, mut shortcut) = (*channels, Vec::new(), None);
        for (number, &(size, stride)) in (1..).zip(steps) {
            let (filters, norm) = (format!("{name}.conv{number}"), format!("{name}.bn{number}"));
            path.push(convolution(tensors, [&filters, &norm], channels, size, stride)?);
        }
        if stride > 1 || beside != *channels {
            let (filters, norm) = (format!("{name}.downsample.0"), format!("{name}.downsample.1"));
            shortcut = Some(convolution(tensors, [&filters, &norm], &mut beside, 1, stride)?);
        }
        if beside != *channels {
            return Err(format!("the two branches of {name} differ in their channels"));
        }
        Ok(Self { path, shortcut })
    }

    fn apply(&self, input: &Grid) -> Grid {
        let mut grid = self.path[0].apply(input);
        for step in &self.path[1..] {
            relu(&mut grid.values);
            grid = step.apply(&grid);
        }
        let shortcut = self.shortcut.as_ref().map(|shortcut| shortcut.apply(input));
        add(&mut grid.values, &shortcut.as_ref().unwrap_or(input).values);
        relu(&mut grid.values);
        grid
    }
}

/// A convolution with the batch norm after it folded in. `channels` goes from its inputs to its outputs.
fn convolution(
    tensors: &Tensors,
    [filters, norm]: [&str; 2],
    channels: &mut usize,
    size: usize,
    stride: usize,
) -> Result<Convolution> {
    let name = format!("{filters}.weight");
    let [outputs, ..] = tensors.shape::<4>(&name)?;
    let inputs = std::mem::replace(channels, outputs);
    let mut weights = tensors.get(&name, [outputs, inputs, size, size])?;
    let part = |part: &str| tensors.get(&format!("{norm}.{part}"), [outputs]);
    let (scale, mut bias, mean, variance) =
        (part("weight")?, part("bias")?, part("running_mean")?, part("running_var")?);
    for (output, filter) in weights.chunks_mut(inputs * size * size).enumerate() {
        let factor = scale[output] / (variance[output] + NORM_EPSILON).sqrt();
        filter.iter_mut().for_each(|weight| *weight = flushed(*weight * factor));
        bias[output] -= mean[output] * factor;
    }
    Ok(Convolution::new(Kernel { weights, bias, inputs, size, stride, margin: size / 2 }))
}

/// Filters that training has killed decay towards the subnormal numbers, which are slow to multiply.
fn flushed(weight: f32) -> f32 {
    if weight.abs() < 1e-15 { 0.0 } else { weight }
}

/// The greatest of 0 and each 3x3 neighbourhood, at every other pixel.
fn relu_and_pool(input: &Grid) -> Grid {
    let (side, channels) = (input.side.div_ceil(2), input.channels);
    let mut values = vec![0.0; side * side * channels];
    for (at, out) in values.chunks_mut(channels).enumerate() {
        let near =
            (0..9).filter_map(|place| input.pixel(at / side * 2 + place / 3, at % side * 2 + place % 3, 1));
        near.for_each(|pixel| keep_greater(out, pixel));
    }
    Grid { side, channels, values }
}
