//! Many streams in one: a model for each key.

mod corrections;
mod sharing;
mod stored;

use std::sync::Mutex;

use indexmap::IndexMap;
use sharing::Sharing;

use crate::answer::Run;
use crate::kernel::spread;
use crate::limits::MAX_KEYS;
use crate::model::Labelling;
use crate::rows::Rows;
use crate::{Answers, Error, Model, Result, Value};

/// One [`Model`] for each key, such as a patient or a sensor. Each answers as it would alone, unless
/// the fleet [shares its labels](Self::sharing_labels).
///
/// ```
/// use starmesh::{Config, Fleet, Model};
///
/// let mut fleet = Fleet::new(&Model::new(Config::default()));
/// let labels = [Some("low"), Some("high"), None, None];
/// let answers = fleet.observe_many(&["a", "b", "a", "b"], &[1.0, 1.0, 1.1, 1.1], 1, &labels)?;
///
/// let predictions: Vec<_> = answers.iter().filter_map(|answer| answer.prediction()).collect();
/// assert_eq!(predictions, ["low", "high", "low", "high"]);
/// # Ok::<(), starmesh::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Fleet {
    /// What each new key forks. It observes nothing, but counts the rows of the whole fleet.
    template: Model,
    models: IndexMap<String, Model>,
    sharing: Option<Sharing>,
    threads: usize,
}

/// One key's part of a batch.
#[derive(Default)]
struct Share<'a> {
    places: Vec<usize>,
    labels: Vec<Option<&'a str>>,
}

impl Fleet {
    /// A fleet whose every key starts as a [fork](Model::fork) of `start`.
    pub fn new(start: &Model) -> Self {
        Self { template: start.fork(), models: IndexMap::new(), sharing: None, threads: 1 }
    }

    /// A fleet in which a label for one key teaches them all, those yet to come included.
    ///
    /// Columns are scaled alike for all keys. Windows, unlabelled rows and events stay apart. Keys take
    /// turns on one thread. So that the cost stays in proportion to the keys, a class's labels after its
    /// first 32 each reach at most 64 other keys, in turn.
    ///
    /// ```
    /// use starmesh::{Config, Fleet, Model};
    ///
    /// let mut fleet = Fleet::sharing_labels(&Model::new(Config::default()));
    /// let labels = [Some("low"), Some("high"), None];
    /// let answers = fleet.observe_many(&["a", "b", "c"], &[1.0, 5.0, 4.8], 1, &labels)?;
    /// assert_eq!(answers.get(2).and_then(|answer| answer.prediction()), Some("high"));
    /// # Ok::<(), starmesh::Error>(())
    /// ```
    pub fn sharing_labels(start: &Model) -> Self {
        Self { sharing: Some(Sharing::default()), ..Self::new(start) }
    }

    /// Whether the keys [share their labels](Self::sharing_labels).
    pub fn shares_labels(&self) -> bool {
        self.sharing.is_some()
    }

    /// [`Model::observe_many`] with a key for each row. The answers are in the order of the rows, and
    /// each is numbered within its key.
    pub fn observe_many<T: Value>(
        &mut self,
        keys: &[&str],
        values: &[T],
        width: usize,
        labels: &[Option<&str>],
    ) -> Result<Answers> {
        self.observe_rows(keys, Rows::new(values, width)?, labels, Labelling::Rows)
    }

    /// [`Model::observe_ranges`] with a key for each row. A range is consecutive within its key.
    pub fn observe_ranges<T: Value>(
        &mut self,
        keys: &[&str],
        values: &[T],
        width: usize,
        labels: &[Option<&str>],
    ) -> Result<Answers> {
        self.observe_rows(keys, Rows::new(values, width)?, labels, Labelling::Ranges)
    }

    /// [`Model::interrupt`] for a key. One that has had no rows needs none.
    pub fn interrupt(&mut self, key: &str) {
        if let Some(index) = self.models.get_index_of(key) {
            self.act(index, Model::interrupt);
        }
    }

    /// Counts a row that could not be read. It belongs to no key.
    pub fn skip(&mut self) {
        self.template.skip();
    }

    /// The number of rows so far, of all keys together.
    pub fn rows(&self) -> u64 {
        self.template.rows()
    }

    /// The model that new keys start from. It has the fleet's options, column names and attachments.
    pub fn template(&self) -> &Model {
        &self.template
    }

    /// See [`Model::set_column_names`].
    pub fn set_column_names(&mut self, names: Vec<String>) -> Result<()> {
        self.template.set_column_names(names)?;
        self.models.values_mut().for_each(|model| model.take_medium(&self.template));
        Ok(())
    }

    /// See [`Model::set_sound_rate`].
    pub fn set_sound_rate(&mut self, rate: f64) -> Result<()> {
        self.template.set_sound_rate(rate)?;
        self.models.values_mut().for_each(|model| model.take_medium(&self.template));
        Ok(())
    }

    /// [`Model::set_background`] for every key, and for those yet to come.
    pub fn set_background(&mut self, class: &str) -> Result<()> {
        for model in self.models.values().chain([&self.template]) {
            model.class_list().check_background(class, model.config())?;
        }
        if self.shares_labels() {
            self.models.values_mut().for_each(|model| model.take_classes(self.template.class_list()));
        }
        self.models.values_mut().chain([&mut self.template]).try_for_each(|model| model.set_background(class))
    }

    /// See [`Model::attach`].
    pub fn attach(&mut self, name: &str, bytes: Vec<u8>) {
        self.template.attach(name, bytes);
    }

    /// [`Model::set_frozen`] for every key, and for those yet to come.
    pub fn set_frozen(&mut self, frozen: bool) {
        self.models.values_mut().chain([&mut self.template]).for_each(|model| model.set_frozen(frozen));
    }

    /// [`Model::set_unknown`] for every key, and for those yet to come.
    pub fn set_unknown(&mut self, name: Option<&str>) -> Result<()> {
        let config = self.template.config().with_unknown(name)?;
        self.models.values().try_for_each(|model| model.check_config(&config))?;
        [&mut self.template]
            .into_iter()
            .chain(self.models.values_mut())
            .try_for_each(|own| own.set_unknown(name))
    }

    /// [`Model::set_false_alarms`], likewise.
    pub fn set_false_alarms(&mut self, share: f64) -> Result<()> {
        self.models
            .values_mut()
            .chain([&mut self.template])
            .try_for_each(|model| model.set_false_alarms(share))
    }

    /// Spreads the keys of a batch over this many threads of rayon's pool; the default is one.
    pub fn set_threads(&mut self, threads: usize) {
        self.threads = threads.max(1);
    }

    /// The model of a key.
    pub fn get(&self, key: &str) -> Option<&Model> {
        self.models.get(key)
    }

    /// Each key and its model, in the order first seen.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &Model)> {
        self.models.iter().map(|(key, model)| (key.as_str(), model))
    }

    fn observe_rows(
        &mut self,
        keys: &[&str],
        rows: Rows<'_>,
        labels: &[Option<&str>],
        labelling: Labelling,
    ) -> Result<Answers> {
        if keys.len() != rows.len {
            return Err(Error::Length { what: "keys, one a row", expected: rows.len, found: keys.len() });
        }
        self.template.check_shape(rows, labels)?;
        let mut shares: IndexMap<&str, Share<'_>> = IndexMap::new();
        let mut places = Vec::with_capacity(keys.len());
        for (place, key) in keys.iter().enumerate() {
            let entry = shares.entry(key);
            let run = entry.index();
            let share = entry.or_default();
            places.push((run, share.places.len()));
            share.places.push(place);
            share.labels.extend(labels.get(place));
        }
        let shared_labels = if self.shares_labels() { labels } else { &[] };
        Error::earliest([self.check(&shares, rows), self.template.check_labels(shared_labels)])?;

        self.template.count(rows);
        if self.shares_labels() {
            return Ok(self.observe_in_turn(keys, rows, labels, labelling));
        }
        let indices: Vec<usize> = shares.keys().map(|key| self.index(key)).collect();
        let mut runs = vec![Run::default(); shares.len()];
        // Threads take the keys as they come free, since keys differ in cost.
        let threads = self.threads.min(shares.len());
        let spare_threads = self.threads / threads.max(1);
        let jobs = Mutex::new(pick(&mut self.models, &indices).zip(shares.values()).zip(&mut runs));
        spread(threads, 0..threads, |_| {
            let mut gathered = Vec::new();
            while let Some(((model, share), run)) = jobs.lock().ok().and_then(|mut jobs| jobs.next()) {
                gathered.clear();
                share.places.iter().for_each(|&place| rows.row(place).append_to(&mut gathered));
                model.set_threads(spare_threads);
                *run = model.observe_checked(Rows::whole(&gathered, rows.width), &share.labels, labelling);
            }
        });
        Ok(Answers::interleaved(runs, places))
    }

    /// Refuses the batch's first bad row.
    fn check(&self, shares: &IndexMap<&str, Share<'_>>, rows: Rows<'_>) -> Result<()> {
        let mut newcomers = shares.iter().filter(|(key, _)| !self.models.contains_key(**key));
        let room = match newcomers.nth(MAX_KEYS.saturating_sub(self.models.len())) {
            Some((_, share)) => Err(Error::TooManyKeys { row: share.places[0] }),
            None => Ok(()),
        };
        let label_faults = shares.iter().map(|(key, share)| {
            self.get(key).unwrap_or(&self.template).check_labels(&share.labels).map_err(|mut error| {
                if let Some(row) = error.row_mut() {
                    *row = share.places[*row];
                }
                error
            })
        });
        let values = rows.check(self.template.config().window_is_auto(), self.threads);
        Error::earliest(label_faults.chain([room, values]))
    }

    /// The place of a key's model, which is made if the key is new.
    fn index(&mut self, key: &str) -> usize {
        self.models.get_index_of(key).unwrap_or_else(|| {
            let model = self.template.fork_for_key(self.shares_labels());
            self.models.insert_full(key.into(), model).0
        })
    }
}

/// The models at these distinct places, in the same order.
fn pick<'a>(
    models: &'a mut IndexMap<String, Model>,
    indices: &[usize],
) -> impl Iterator<Item = &'a mut Model> {
    let mut order: Vec<usize> = (0..indices.len()).collect();
    order.sort_unstable_by_key(|&n| indices[n]);
    let mut picked: Vec<Option<&mut Model>> = indices.iter().map(|_| None).collect();
    let (mut rest, mut passed) = (models.as_mut_slice(), 0);
    for n in order {
        let (through, after) = rest.split_at_mut(indices[n] + 1 - passed);
        picked[n] = through.last_mut().map(|(_, model)| model);
        (rest, passed) = (after, indices[n] + 1);
    }
    picked.into_iter().flatten()
}
