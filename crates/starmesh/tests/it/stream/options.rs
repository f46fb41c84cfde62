//! Options: their defaults, ranges and spellings.

use starmesh::{Config, OptionKind};

use super::*;

fn refusal(json: &str) -> String {
    serde_json::from_str::<Config>(json).unwrap_err().to_string()
}

#[test]
fn bad_options_are_refused_with_the_mend() {
    for (json, message) in [
        (r#"{"method": "tlp", "tau": 0}"#, "tau must be from 1 to 2000, not 0"),
        (r#"{"method": "tlp", "sigma": -1}"#, "sigma must be from 1e-30 to 1e30, not -1"),
        (r#"{"method": "lolp", "tau": 5}"#, "the method lolp does not use tau"),
        (r#"{"window_features": "raw"}"#, "window_features needs window"),
        (r#"{"window": 1, "window_features": "differences"}"#, "at least 2"),
        (r#"{"tua": 5}"#, "unknown field `tua`"),
    ] {
        assert!(refusal(json).contains(message), "{}", refusal(json));
    }
    assert!(Options::new().method(Method::Tlp).sigma(f64::NAN).build().is_err());
}

#[test]
fn a_config_survives_json_with_its_defaults_filled_in() {
    let config = Options::new().method(Method::Tlp).window(9).build().unwrap();
    let json = serde_json::to_value(&config).unwrap();
    assert_eq!((&json["tau"], &json["window_features"]), (&20.into(), &"bands".into()));
    assert_eq!(serde_json::from_value::<Config>(json).unwrap(), config);
}

#[test]
fn the_catalogue_spells_values_as_set_reads_them() {
    for option in Options::catalogue() {
        let choices = match option.kind {
            OptionKind::Choice(words) => words,
            _ => option.words,
        };
        for text in choices.iter().copied().chain(option.default.as_deref()) {
            let mut options = Options::new();
            options.set(option.name, text).unwrap();
            assert_eq!(options.entries(), [(option.name, text.to_owned())]);
        }
        assert_eq!(Options::new().set(option.name, "what").is_ok(), option.kind == OptionKind::Text);
    }
}

#[test]
fn options_that_contradict_a_config_are_named() {
    let tlp = || Options::new().method(Method::Tlp);
    let config = tlp().tau(5).build().unwrap();
    assert_eq!(config.confirm(&Options::new().tau(5).hop(1)), Ok(()));
    let message = |options: Options| config.confirm(&options).unwrap_err().to_string();
    assert!(message(tlp().tau(6)).starts_with("tau is 6, but the saved model has 5"));
    assert!(message(tlp().sigma(0.5)).starts_with("sigma is 0.5, but the saved model has none"));
}
