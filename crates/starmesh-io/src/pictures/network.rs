//! A pretrained network as a describer.

use std::fmt;
use std::sync::{Arc, OnceLock};

use image::DynamicImage;
use starmesh_embed::{Embedder, Fetch};

use super::describe::Describer;
use super::{EMBEDDING, Embedding};
use crate::message::{message, quoted};
use crate::records::Weights;
use crate::{Error, Options, Result};

pub(super) struct Network {
    embedder: Embedder,
    weights: Weights,
}

/// A stream's network, which its first picture loads and all its files share.
#[derive(Clone, Default)]
pub(super) struct Loaded(Arc<OnceLock<Result<Arc<Network>>>>);

impl fmt::Debug for Loaded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Loaded")
    }
}

impl Embedding {
    pub(super) fn load(&self, model: &str, options: &Options) -> Result<Arc<Network>> {
        self.network.0.get_or_init(|| load(model, options, self.weights.as_ref()).map(Arc::new)).clone()
    }
}

fn load(model: &str, options: &Options, earlier: Option<&Weights>) -> Result<Network> {
    // Only the user may ask for a download, and never a saved state.
    let fetch = match (&options.embed, options.quiet) {
        (None, _) => Fetch::Never,
        (Some(_), true) => Fetch::Silently,
        (Some(_), false) => Fetch::WithBar,
    };
    let embedder = Embedder::open(model, fetch).map_err(|cause| {
        Error::usage(match fetch {
            Fetch::Never => message!(
                "the saved state needs the model {}, so give it to --embed: {}",
                quoted(model),
                cause
            ),
            _ => message!("--embed {}: {}", quoted(model), cause),
        })
    })?;
    let patches = options.patches || earlier.is_some_and(|earlier| earlier.patches);
    let weights =
        Weights { model: model.to_owned(), fingerprint: embedder.fingerprint().to_owned(), patches };
    weights.check_against(earlier)?;
    Ok(Network { embedder, weights })
}

impl Describer for Network {
    fn column(&self) -> &'static str {
        EMBEDDING
    }

    fn weights(&self) -> Option<Weights> {
        Some(self.weights.clone())
    }

    fn describe(&self, image: DynamicImage) -> Result<Vec<f64>, String> {
        let rgb = image.into_rgb8();
        let embed = if self.weights.patches { Embedder::embed_patches } else { Embedder::embed };
        let embedding = embed(&self.embedder, &rgb, rgb.width() as usize, rgb.height() as usize)?;
        Ok(embedding.into_iter().map(f64::from).collect())
    }
}
