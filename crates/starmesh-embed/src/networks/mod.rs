//! One module a kind of network, and the choice between them.

mod dinov2;
mod resnet;

use crate::Result;
use crate::files::Files;
use crate::layers::Grid;
use crate::preparation::Preparation;
use crate::tensors::Tensors;

pub(crate) trait Network: Send + Sync {
    /// What the network's classifier would be given.
    fn summary(&self, picture: Grid) -> Vec<f32>;

    /// The last features of each part of the picture.
    fn patches(&self, picture: Grid) -> Grid;
}

type Build = Box<dyn FnOnce(&Tensors) -> Result<Box<dyn Network>>>;

/// How to build the network that `config.json` describes, and to prepare pictures for it.
pub(crate) fn plan(files: &Files) -> Result<(Build, Preparation)> {
    let config = files.json("config.json")?;
    match (config["architecture"].as_str(), config["model_type"].as_str()) {
        (Some(name), _) if resnet::ARCHITECTURES.contains(&name) => {
            let build: Build = Box::new(|tensors| Ok(Box::new(resnet::ResNet::new(tensors)?)));
            Ok((build, Preparation::of_timm(&config["pretrained_cfg"])?))
        }
        (_, Some("dinov2")) => {
            let preparation = Preparation::of_transformers(&files.json("preprocessor_config.json")?)?;
            let plan = dinov2::Plan::new(&config, preparation.crop)?;
            Ok((Box::new(move |tensors| Ok(Box::new(dinov2::Dinov2::new(tensors, &plan)?))), preparation))
        }
        (architecture, kind) => Err(format!(
            "config.json describes a network of the kind {:?}; only timm's {} and transformers' dinov2 can be run",
            architecture.or(kind).unwrap_or("unknown"),
            resnet::ARCHITECTURES.join(", ")
        )),
    }
}
