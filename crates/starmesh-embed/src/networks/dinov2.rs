//! The vision transformer of DINOv2 (Oquab et al. 2023), with transformers' names for the weights.

use faer::MatRef;
use serde_json::Value;

use super::Network;
use crate::Result;
use crate::layers::pointwise::{LayerNorm, add, gelu, softmax};
use crate::layers::{Convolution, Grid, Kernel, Linear, multiply};
use crate::resize::cubic;
use crate::tensors::Tensors;

/// Attention takes memory by the square of the patches.
const MOST_PATCHES_ACROSS: usize = 80;

pub(super) struct Plan {
    width: usize,
    heads: usize,
    layers: usize,
    patch: usize,
    /// The patches along one side of a picture.
    across: usize,
    epsilon: f32,
}

impl Plan {
    pub(super) fn new(config: &Value, side: usize) -> Result<Self> {
        let number = |name: &str| {
            let number = config[name].as_u64().filter(|number| (1..=1 << 16).contains(number));
            number.map(|number| number as usize).ok_or_else(|| format!("config.json has no usable {name}"))
        };
        if config["use_swiglu_ffn"] == true
            || config["hidden_act"].as_str().is_some_and(|name| name != "gelu")
        {
            return Err(
                "config.json: only DINOv2 with GELU can be run, as its small, base and large sizes are"
                    .into(),
            );
        }
        let (width, heads, patch) =
            (number("hidden_size")?, number("num_attention_heads")?, number("patch_size")?);
        if !width.is_multiple_of(heads) || !(1..=MOST_PATCHES_ACROSS).contains(&(side / patch)) {
            return Err(
                "config.json: the heads do not fit the width, or the patches do not fit the picture".into()
            );
        }
        let epsilon = config["layer_norm_eps"].as_f64().unwrap_or(1e-6) as f32;
        Ok(Self { width, heads, layers: number("num_hidden_layers")?, patch, across: side / patch, epsilon })
    }
}

pub(super) struct Dinov2 {
    projection: Convolution,
    /// The class token and then a row for each patch, with their positions added.
    start: Vec<f32>,
    layers: Vec<Layer>,
    norm: LayerNorm,
    width: usize,
}

struct Layer {
    heads: usize,
    attention_norm: LayerNorm,
    query: Linear,
    key: Linear,
    value: Linear,
    merge: Linear,
    perceptron_norm: LayerNorm,
    widen: Linear,
    narrow: Linear,
}

/// Buffers that all layers reuse.
#[derive(Default)]
struct Scratch {
    normed: Vec<f32>,
    queries: Vec<f32>,
    keys: Vec<f32>,
    values: Vec<f32>,
    scores: Vec<f32>,
    wide: Vec<f32>,
    change: Vec<f32>,
}

impl Dinov2 {
    pub(super) fn new(tensors: &Tensors, plan: &Plan) -> Result<Self> {
        let Plan { width, patch, .. } = *plan;
        let projection = "embeddings.patch_embeddings.projection";
        let weights = tensors.get(&format!("{projection}.weight"), [width, 3, patch, patch])?;
        let bias = tensors.get(&format!("{projection}.bias"), [width])?;
        let mut start = positions(tensors, plan)?;
        add(&mut start, &tensors.get("embeddings.cls_token", [1, 1, width])?);
        let layer = |index| Layer::new(tensors, &format!("encoder.layer.{index}"), plan);
        Ok(Self {
            projection: Convolution::new(Kernel {
                weights,
                bias,
                inputs: 3,
                size: patch,
                stride: patch,
                margin: 0,
            }),
            start,
            layers: (0..plan.layers).map(layer).collect::<Result<_>>()?,
            norm: layer_norm(tensors, "layernorm", plan)?,
            width,
        })
    }

    /// The first `wanted` tokens. The last layer works out no others.
    fn tokens(&self, picture: &Grid, wanted: usize) -> Vec<f32> {
        let (mut tokens, mut scratch) = (self.start.clone(), Scratch::default());
        add(&mut tokens[self.width..], &self.projection.apply(picture).values);
        for (index, layer) in self.layers.iter().enumerate() {
            let kept = if index + 1 == self.layers.len() { wanted } else { tokens.len() / self.width };
            layer.apply(&mut tokens, kept, &mut scratch);
        }
        self.norm.apply(&tokens, &mut scratch.normed);
        scratch.normed
    }
}

impl Network for Dinov2 {
    fn summary(&self, picture: Grid) -> Vec<f32> {
        self.tokens(&picture, 1)
    }

    fn patches(&self, picture: Grid) -> Grid {
        let count = self.start.len() / self.width;
        Grid {
            side: (count - 1).isqrt(),
            channels: self.width,
            values: self.tokens(&picture, count).split_off(self.width),
        }
    }
}

impl Layer {
    fn new(tensors: &Tensors, name: &str, plan: &Plan) -> Result<Self> {
        let Plan { width, heads, .. } = *plan;
        // Each output's factor is folded into its weights.
        let linear = |part: &str, inputs: usize, factors: Vec<f32>| -> Result<Linear> {
            let mut weights = tensors.get(&format!("{name}.{part}.weight"), [factors.len(), inputs])?;
            let mut bias = tensors.get(&format!("{name}.{part}.bias"), [factors.len()])?;
            for ((row, bias), factor) in weights.chunks_mut(inputs).zip(&mut bias).zip(factors) {
                row.iter_mut().for_each(|weight| *weight *= factor);
                *bias *= factor;
            }
            Ok(Linear::new(&weights, bias))
        };
        let scale = |number: u8| tensors.get(&format!("{name}.layer_scale{number}.lambda1"), [width]);
        let [wide, _] = tensors.shape(&format!("{name}.mlp.fc1.weight"))?;
        Ok(Self {
            heads,
            attention_norm: layer_norm(tensors, &format!("{name}.norm1"), plan)?,
            query: linear(
                "attention.attention.query",
                width,
                vec![((width / heads) as f32).powf(-0.5); width],
            )?,
            key: linear("attention.attention.key", width, vec![1.0; width])?,
            value: linear("attention.attention.value", width, vec![1.0; width])?,
            merge: linear("attention.output.dense", width, scale(1)?)?,
            perceptron_norm: layer_norm(tensors, &format!("{name}.norm2"), plan)?,
            widen: linear("mlp.fc1", width, vec![1.0; wide])?,
            narrow: linear("mlp.fc2", wide, scale(2)?)?,
        })
    }

    /// Only the first `kept` tokens come out.
    fn apply(&self, tokens: &mut Vec<f32>, kept: usize, scratch: &mut Scratch) {
        let width = self.query.outputs();
        self.attention_norm.apply(tokens, &mut scratch.normed);
        self.query.apply(&scratch.normed[..kept * width], &mut scratch.queries);
        self.key.apply(&scratch.normed, &mut scratch.keys);
        self.value.apply(&scratch.normed, &mut scratch.values);
        self.attend(scratch);
        self.merge.apply(&scratch.queries, &mut scratch.change);
        tokens.truncate(kept * width);
        add(tokens, &scratch.change);

        self.perceptron_norm.apply(tokens, &mut scratch.normed);
        self.widen.apply(&scratch.normed, &mut scratch.wide);
        gelu(&mut scratch.wide);
        self.narrow.apply(&scratch.wide, &mut scratch.change);
        add(tokens, &scratch.change);
    }

    /// Replaces each query with its blend of the values.
    fn attend(&self, Scratch { queries, keys, values, scores, change: blend, .. }: &mut Scratch) {
        let width = self.query.outputs();
        let (asking, all, depth) = (queries.len() / width, keys.len() / width, width / self.heads);
        scores.resize(asking * all, 0.0);
        blend.resize(asking * depth, 0.0);
        for start in (0..width).step_by(depth) {
            let head = |rows, count| MatRef::from_row_major_slice(rows, count, width).subcols(start, depth);
            multiply(scores, head(&queries[..], asking), head(&keys[..], all).transpose());
            softmax(scores, all);
            multiply(blend, MatRef::from_row_major_slice(scores, asking, all), head(&values[..], all));
            for (query, blend) in queries.chunks_mut(width).zip(blend.chunks(depth)) {
                query[start..start + depth].copy_from_slice(blend);
            }
        }
    }
}

fn layer_norm(tensors: &Tensors, name: &str, plan: &Plan) -> Result<LayerNorm> {
    let part = |part: &str| tensors.get(&format!("{name}.{part}"), [plan.width]);
    Ok(LayerNorm { scale: part("weight")?, shift: part("bias")?, epsilon: plan.epsilon })
}

/// The positions were learned on a finer grid, and are sampled from it as PyTorch's bicubic scaling does.
fn positions(tensors: &Tensors, &Plan { width, across, .. }: &Plan) -> Result<Vec<f32>> {
    let name = "embeddings.position_embeddings";
    let learned_across = (tensors.shape::<3>(name)?[1] - 1).isqrt().max(1);
    let learned = tensors.get(name, [1, 1 + learned_across.pow(2), width])?;
    let taps = |place: usize| {
        let centre = (place as f64 + 0.5) * learned_across as f64 / across as f64 - 0.5;
        let sources = [-1.0, 0.0, 1.0, 2.0].map(|offset| centre.floor() + offset);
        sources
            .map(|source| ((source as usize).min(learned_across - 1), cubic(source - centre, -0.75) as f32))
    };
    let mut positions = learned[..width].to_vec();
    positions.resize((1 + across * across) * width, 0.0);
    for (place, position) in positions.chunks_mut(width).skip(1).enumerate() {
        for (row, down) in taps(place / across) {
            for (column, along) in taps(place % across) {
                let source = &learned[(1 + row * learned_across + column) * width..];
                position.iter_mut().zip(source).for_each(|(sum, value)| *sum += down * along * value);
            }
        }
    }
    Ok(positions)
}
