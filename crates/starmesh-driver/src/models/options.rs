//! Options that are settled after a model is made: lengths of time, `freeze` and `unknown`.

use starmesh::Options;

use super::{CHECKPOINT, Inner, Keys, Models};
use crate::{Result, Settings};

/// The name under which a snapshot keeps the options that were given as times, one `name=text` a line.
const LENGTHS: &str = "lengths";
/// The last of those lines while the rate is unknown, and the model's own options are provisional.
const AWAITING_RATE: &str = "awaiting the rate\n";

impl Models {
    /// Models that have seen nothing. If any option is a time, they must be [settled](Self::settle).
    pub fn of(settings: &Settings, keys: Keys) -> Result<Self> {
        let mut models = Self::new(settings.provisional().build()?, keys);
        if settings.needs_rate() {
            models.attach(LENGTHS, (settings.length_lines() + AWAITING_RATE).into());
        }
        Ok(models)
    }

    /// Whether some option is a time that has not been turned into rows.
    pub fn awaits_rate(&self) -> bool {
        self.template().attachment(LENGTHS).is_some_and(|lines| lines.ends_with(AWAITING_RATE.as_bytes()))
    }

    /// If the models await their rate, makes them afresh for `rate` rows a second.
    pub fn settle(&mut self, rate: Option<f64>) -> Result {
        if self.awaits_rate() {
            let settings = self.settings();
            let mut settled = Self::new(settings.at_rate(rate)?.build()?, self.keys());
            settled.attach(LENGTHS, settings.length_lines().into());
            settled.describe_input(self.template().column_names(), self.template().sound_rate())?;
            self.template().background().map_or(Ok(()), |class| settled.set_background(class))?;
            self.template().attachment(CHECKPOINT).inspect(|bytes| settled.set_checkpoint(bytes.to_vec()));
            *self = settled;
        }
        Ok(())
    }

    /// The options in force, with those that were given as times still so.
    pub fn settings(&self) -> Settings {
        let mut settings = Settings::from(self.template().config().options().clone());
        let lines = String::from_utf8_lossy(self.template().attachment(LENGTHS).unwrap_or_default());
        for (name, text) in lines.lines().filter_map(|line| line.split_once('=')) {
            _ = settings.set(name, text);
        }
        settings
    }

    /// Whether [`resume`](Self::resume) or [`settle`](Self::settle) will need the rate.
    pub fn needs_rate(&self, given: &Settings) -> bool {
        self.awaits_rate() || given.without_lengths_of(&self.settings()).needs_rate()
    }

    /// Refuses any of the `given` options that differs from the saved one, but for `freeze`, `unknown` and
    /// `false_alarms`, which are switched.
    pub fn resume(&mut self, given: &Settings, rate: Option<f64>) -> Result {
        let (saved, config) = (self.settings(), self.template().config());
        let given = given.without_lengths_of(&saved);
        // Without a rate, a time can only be compared with the saved one as written.
        for name in Settings::LENGTHS.into_iter().filter(|_| rate.is_none()) {
            if let (Some(text), true) = (given.get(name), given.only(|other| other == name).needs_rate()) {
                let saved = saved.get(name).unwrap_or("none".into());
                return Err(starmesh::Error::Contradiction { name, given: text, saved }.into());
            }
        }
        config.confirm(&given.at_rate(rate)?)?;
        let (name, share) =
            (given.get("unknown"), given.get("false_alarms").and_then(|text| text.parse().ok()));
        if let (Some(name), Some(share)) = (&name, share) {
            // So that a refusal changes nothing.
            Options::new().unknown(name).false_alarms(share).build()?;
        }
        name.map_or(Ok(()), |name| self.set_unknown(Some(&name)))?;
        share.map_or(Ok(()), |share| either!(&mut self.0, each => each.set_false_alarms(share)))?;
        given.get("freeze").inspect(|freeze| self.set_frozen(*freeze == "true"));
        Ok(())
    }

    /// See [`starmesh::Model::set_frozen`].
    pub fn set_frozen(&mut self, frozen: bool) {
        either!(&mut self.0, each => each.set_frozen(frozen));
    }

    /// See [`starmesh::Model::set_unknown`].
    pub fn set_unknown(&mut self, name: Option<&str>) -> starmesh::Result<()> {
        either!(&mut self.0, each => each.set_unknown(name))
    }

    /// A fork has no attachments, but its options came from the same times.
    pub(super) fn with_lengths(mut self, lengths: Option<Vec<u8>>) -> Self {
        lengths.into_iter().for_each(|lines| self.attach(LENGTHS, lines));
        self
    }

    pub(super) fn lengths(&self) -> Option<Vec<u8>> {
        self.template().attachment(LENGTHS).map(Vec::from)
    }
}
