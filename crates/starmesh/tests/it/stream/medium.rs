//! What a model is told of its input.

use starmesh::{Error, Fleet, Propagator};

use super::*;

#[test]
fn every_key_knows_the_input_and_a_snapshot_keeps_it() {
    let mut fleet = Fleet::new(&model("window=auto"));
    fleet.observe_many(&["early"], &[0.0], 1, &[]).unwrap();
    fleet.set_column_names(vec!["microphone".into()]).unwrap();
    fleet.set_sound_rate(48_000.0).unwrap();
    fleet.observe_many(&["late"], &[0.0], 1, &[]).unwrap();
    let bytes = fleet.to_bytes();
    assert_eq!(bytes.windows(10).filter(|text| text == b"microphone").count(), 1);
    let (opened, alone) = (Fleet::from_bytes(&bytes).unwrap(), fleet.get("early").unwrap().to_bytes());
    let alone = Model::from_bytes(&alone).unwrap();
    for model in fleet.iter().chain(opened.iter()).map(|(_, model)| model).chain([&alone, &alone.fork()]) {
        assert_eq!(
            (model.column_names(), model.sound_rate()),
            (&["microphone".to_owned()][..], Some(48_000.0))
        );
    }
}

#[test]
fn a_description_that_does_not_fit_is_refused() {
    let propagate = |propagator: Propagator| propagator.propagate(&[0.0], 1, &[Some("a")]).map(drop);
    let plain = Propagator::new(&Options::new()).unwrap();
    for rate in [0.0, f64::NAN, f64::INFINITY] {
        assert!(
            model("").set_sound_rate(rate).is_err() && propagate(plain.clone().sound_rate(rate)).is_err()
        );
    }
    assert!(matches!(propagate(plain.column_names(vec!["x".into(), "y".into()])), Err(Error::Length { .. })));
}
