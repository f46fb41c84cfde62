//! The class of the unmarked rows.

use starmesh::{Error, Fleet, Propagator};

use super::*;

fn with_background() -> Model {
    let mut model = model("window=auto");
    model.set_background("rest").unwrap();
    model
}

#[test]
fn the_background_is_a_class_without_labels() {
    let mut model = with_background();
    Stream::parse("0:rest 0:? 9:call 9:call 0:?").through(&mut model);
    assert_eq!(model.warnings(), []);
    for id in Vec::from_iter(model.labels().map(|label| label.id)) {
        model.retract(id).unwrap();
    }
    for model in [&model, &model.fork(), &Model::from_bytes(&model.to_bytes()).unwrap()] {
        assert_eq!((model.classes(), model.background()), (&["rest".to_owned()][..], Some("rest")));
    }
}

#[test]
fn the_background_follows_its_class() {
    let mut model = model("window=auto");
    Stream::parse("5:hum 0:? 9:call 0:?").through(&mut model);
    model.set_background("rest").unwrap();
    model.remove("hum").unwrap();
    model.rename("rest", "quiet").unwrap();
    assert_eq!(model.background(), Some("quiet"));
    model.rename("quiet", "call").unwrap();
    assert_eq!((model.background(), model.classes().len()), (Some("call"), 1));
    model.remove("call").unwrap();
    assert_eq!(model.background(), None);
}

#[test]
fn a_background_that_cannot_be_is_refused() {
    assert!(matches!(model("window=8").set_background("rest"), Err(Error::OptionNeeds { .. })));
    assert!(matches!(with_background().set_background("other"), Err(Error::Contradiction { .. })));
    for name in ["", "new"] {
        let mut model = model("window=auto unknown=new");
        assert!(matches!(model.set_background(name), Err(Error::BadOption { name: "background", .. })));
        assert!(model.classes().is_empty());
    }
    let table = Propagator::new(&Options::new()).unwrap().background("rest");
    assert!(matches!(table.propagate(&[0.0], 1, &[Some("call")]), Err(Error::OptionNeeds { .. })));
}

#[test]
fn every_key_has_the_background() {
    for new in [Fleet::new, Fleet::sharing_labels] {
        let mut fleet = new(&model("window=auto"));
        fleet.observe_ranges(&["a", "b", "b"], &[0.0, 9.0, 0.0], 1, &[None, Some("call"), None]).unwrap();
        fleet.set_background("rest").unwrap();
        fleet.observe_ranges(&["c", "c"], &[0.0, 0.0], 1, &[Some("rest"), None]).unwrap();
        fleet.retract("c", 1).unwrap();
        fleet.rename("rest", "quiet").unwrap();
        let fleet = Fleet::from_bytes(&fleet.to_bytes()).unwrap();
        assert_eq!(Vec::from_iter(fleet.iter().map(|(_, model)| model.background())), [Some("quiet"); 3]);
    }
}
