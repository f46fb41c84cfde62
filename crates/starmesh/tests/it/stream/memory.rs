//! The bound on a model's memory.

use starmesh::synthetic::Sensor;
use starmesh::{Error, Method, Model, Options};

#[test]
fn a_recording_of_up_to_a_hundred_columns_is_bounded_by_300_mib() {
    let config = Options::new().auto_window().unknown("new").build().unwrap();
    for columns in [1, 6, 100] {
        assert!(config.memory_bound(columns) < 300 << 20, "{columns}: {}", config.memory_bound(columns));
    }
}

#[test]
fn a_model_with_many_labels_stays_within_its_bound_which_guards_its_snapshot() {
    for &method in Method::ALL {
        let mut model = Model::new(Options::new().method(method).window(16).hop(2).build().unwrap());
        for (row, sample) in Sensor::new(0).take(3000).enumerate() {
            model.observe(&sample.values, (row % 3 == 0).then_some(&sample.class)).unwrap();
        }
        let (bytes, bound) = (model.to_bytes(), model.config().memory_bound(3));
        assert!(bytes.len() < bound, "{method}: {} of {bound}", bytes.len());
        assert_eq!(Model::from_bytes_within(&bytes, bound).unwrap().to_bytes(), bytes);
        assert!(matches!(Model::from_bytes_within(&bytes, bound - 1), Err(Error::TooLarge { .. })));
    }
}
