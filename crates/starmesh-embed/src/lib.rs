//! Pretrained networks that turn a picture into a few hundred numbers.
//!
//! This crate serves `starmesh-io`, whose option `embed` is the way to use it. It promises nothing to other programs.
#![doc(hidden)]

mod files;
mod hub;
mod layers;
mod networks;
mod preparation;
mod resize;
mod tensors;

use files::Files;
pub use hub::Fetch;
use layers::pointwise::keep_greater;
use networks::Network;
use preparation::Preparation;
use tensors::Tensors;

/// The error says what is wrong, and how to mend it.
type Result<T> = std::result::Result<T, String>;

/// A network, and the way that its authors prepare pictures for it.
pub struct Embedder {
    network: Box<dyn Network>,
    preparation: Preparation,
    fingerprint: String,
}

impl Embedder {
    /// `model` is a short name, a folder, or a repository on the Hugging Face hub.
    pub fn open(model: &str, fetch: Fetch) -> Result<Self> {
        let files = Files::find(model, fetch)?;
        // An unknown kind of network is refused before its weights are fetched.
        let (build, preparation) = networks::plan(&files)?;
        let bytes = files.read("model.safetensors")?;
        // The digest takes as long as the rest of loading.
        let (network, fingerprint) = std::thread::scope(|scope| {
            let digest = || fingerprint(&bytes, &preparation);
            let beside = std::thread::Builder::new().spawn_scoped(scope, digest);
            let network = Tensors::new(&bytes).and_then(|tensors| build(&tensors));
            (network, beside.ok().and_then(|thread| thread.join().ok()).unwrap_or_else(digest))
        });
        let network = network.map_err(|fault| format!("model.safetensors: {fault}"))?;
        Ok(Self { network, preparation, fingerprint })
    }

    /// The same for the same weights and preparation, wherever they came from.
    pub fn fingerprint(&self) -> &str {
        &self.fingerprint
    }

    /// The network's own summary of a picture, given as rows of RGB bytes. It runs on the calling thread alone.
    pub fn embed(&self, rgb: &[u8], width: usize, height: usize) -> Result<Vec<f32>> {
        Ok(self.network.summary(self.preparation.centre(rgb, width, height)?))
    }

    /// Each feature's greatest value over the patches of the whole picture, in which a small thing is not lost.
    pub fn embed_patches(&self, rgb: &[u8], width: usize, height: usize) -> Result<Vec<f32>> {
        let grid = self.network.patches(self.preparation.whole(rgb, width, height)?);
        let mut greatest = vec![f32::MIN; grid.channels];
        grid.values.chunks(grid.channels).for_each(|patch| keep_greater(&mut greatest, patch));
        Ok(greatest)
    }
}

fn fingerprint(weights: &[u8], preparation: &Preparation) -> String {
    let mut digest = ring::digest::Context::new(&ring::digest::SHA256);
    digest.update(weights);
    digest.update(&preparation.to_bytes());
    digest.finish().as_ref()[..8].iter().map(|byte| format!("{byte:02x}")).collect()
}
