//! A model's weights, by name and checked for shape.

use half::{bf16, f16};
use safetensors::{Dtype, SafeTensors};

use crate::Result;

pub(crate) struct Tensors<'a>(SafeTensors<'a>);

impl<'a> Tensors<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Result<Self> {
        SafeTensors::deserialize(bytes).map(Self).map_err(|error| format!("the file is damaged: {error}"))
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.0.tensor(name).is_ok()
    }

    /// No side of it is 0.
    pub(crate) fn shape<const N: usize>(&self, name: &str) -> Result<[usize; N]> {
        let tensor = self.0.tensor(name).map_err(|_| format!("there is no tensor {name}"))?;
        let shape = <[usize; N]>::try_from(tensor.shape()).ok().filter(|shape| !shape.contains(&0));
        shape.ok_or_else(|| format!("{name} cannot have the shape {:?}", tensor.shape()))
    }

    pub(crate) fn get<const N: usize>(&self, name: &str, shape: [usize; N]) -> Result<Vec<f32>> {
        let found = self.shape::<N>(name)?;
        if found != shape {
            return Err(format!("{name} has the shape {found:?}, where {shape:?} is needed"));
        }
        let tensor = self.0.tensor(name).map_err(|error| error.to_string())?;
        let (words, halves) = (tensor.data().as_chunks().0.iter(), tensor.data().as_chunks().0.iter());
        Ok(match tensor.dtype() {
            Dtype::F32 => words.map(|&bytes| f32::from_le_bytes(bytes)).collect(),
            Dtype::F16 => halves.map(|&bytes| f16::from_le_bytes(bytes).to_f32()).collect(),
            Dtype::BF16 => halves.map(|&bytes| bf16::from_le_bytes(bytes).to_f32()).collect(),
            other => return Err(format!("{name} is of the type {other:?}, and only floats can be read")),
        })
    }
}
