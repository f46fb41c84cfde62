//! A snapshot, with its checksums mended. Whatever opens must open again, and answer and take labels.

#![no_main]

use starmesh::study::{Recording, Study};
use starmesh::{Fleet, Model};
use starmesh_driver::{Events, Models};
use starmesh_fuzz::sealed;

/// Options may ask for gigabytes, which is no fault of the reader's.
const MEMORY: usize = 64 << 20;

fn exercise(mut model: Model) {
    let width = model.width().unwrap_or(2);
    if model.config().memory_bound(width) > MEMORY {
        return;
    }
    if let Ok(learned) = Study::from_model(&model).and_then(|study| study.learn()) {
        _ = Recording::new(&vec![1.0; 8 * width], width).and_then(|recording| learned.label(&recording));
    }
    for (step, label) in [None, Some("a"), None, Some("new"), None].into_iter().enumerate() {
        let row = vec![step as f64; width];
        _ = model.predict(&row);
        if let Ok(answer) = model.observe(&row, label) {
            assert!((0.0..=1.0).contains(&answer.confidence()));
        }
    }
    _ = model.teach(model.rows().saturating_sub(1), "b");
    let oldest = model.labels().next().map(|label| label.id);
    oldest.map(|id| model.retract(id));
    _ = model.remove("a");
    model.warnings();
    model.to_bytes();
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    _ = Model::from_bytes(bytes);
    let bytes = sealed(bytes);
    if let Ok(model) = Model::from_bytes_within(&bytes, MEMORY) {
        let models = Models::from(model.clone());
        _ = (models.checkpoint(), Events::new(&models, None));
        Model::from_bytes(&model.to_bytes()).unwrap();
        exercise(model);
    } else if let Err(starmesh::Error::Snapshot(starmesh::SnapshotError::Keyed)) =
        Model::from_bytes_within(&bytes, MEMORY)
        && let Ok(fleet) = Fleet::from_bytes(&bytes)
    {
        Fleet::from_bytes(&fleet.to_bytes()).unwrap();
        fleet.iter().for_each(|(_, model)| exercise(model.clone()));
    }
});
