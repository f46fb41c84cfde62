//! How well a study does on a recording that it has not learned from.

use std::path::PathBuf;

use starmesh::same_class;
use starmesh_io::StudyFile;

use super::gathered::first_of;
use super::queue::in_order;
use super::{Gathered, Labeller, Plan};
use crate::error::Misfit;
use crate::{Agreement, Error, Result, Unit};

/// Each marked file's answers from the marks of the others, against its own.
#[derive(Default)]
pub struct LeftOut {
    /// Those that the agreements number.
    pub classes: Vec<String>,
    /// In the order of their keys.
    pub folds: Vec<Fold>,
    /// The files that could not be used.
    pub failures: Vec<(PathBuf, Error)>,
}

/// One file, left out.
pub struct Fold {
    /// Its key.
    pub key: String,
    /// That of its onset errors.
    pub unit: Unit,
    /// The share of its rows that are marked, and so scored.
    pub marked: f64,
    /// One for each class that it has marks of, or that was found among them.
    pub agreements: Vec<Agreement>,
}

impl LeftOut {
    /// Runs the study once without each marked file's marks. `progress` is told how many of how many are done.
    pub fn new(files: &[StudyFile], plan: &Plan, progress: impl Fn(usize, usize)) -> Result<Self> {
        Self::unless_stopped(files, plan, |done, all| {
            progress(done, all);
            Ok(())
        })
    }

    /// The same, but `progress` can end it with an error.
    pub fn unless_stopped<E: From<Error>>(
        files: &[StudyFile],
        plan: &Plan,
        progress: impl Fn(usize, usize) -> Result<(), E>,
    ) -> Result<Self, E> {
        let Gathered { study, marked, failures, .. } = Gathered::new(&Vec::from_iter(files), plan)?;
        let (classes, failures) = (study.classes().to_vec(), Vec::from_iter(failures));
        drop(study);
        let marked: Vec<_> = files.iter().filter(|file| marked.iter().any(|key| key == file.key())).collect();
        if marked.len() < 2 {
            return Err(first_of(failures, Misfit::OneMarkedFile.into()).into());
        }
        let alone = Plan { threads: 1, ..plan.clone() };
        let mut all = Self { classes: classes.clone(), folds: Vec::new(), failures };
        progress(0, marked.len())?;
        let mut done = 0;
        let fold = |file: &&StudyFile| fold(file, &marked, &alone, &classes);
        in_order(&marked, [plan.threads, marked.len()], fold, |file, fold| {
            match fold {
                Ok(fold) => all.folds.push(fold),
                Err(error) => all.failures.push((file.path().to_owned(), error)),
            }
            done += 1;
            progress(done, marked.len())
        })?;
        Ok(all)
    }
}

fn fold(file: &StudyFile, marked: &[&StudyFile], plan: &Plan, classes: &[String]) -> Result<Fold> {
    let others: Vec<_> = marked.iter().copied().filter(|other| other.key() != file.key()).collect();
    let labeller = Labeller::new(Gathered::new(&others, plan)?)?;
    let mut contents = labeller.read(file, plan, true)?;
    let (table, marks) = (&contents.table, contents.marks());
    let stretches = marks.runs.iter().map(|(places, class)| ([places.start, places.end - 1], *class, 1.0));
    let truths = table.ethograms(stretches, &marks, classes, &contents.origin);
    let share = marks.runs.iter().map(|(places, _)| places.len()).sum::<usize>() as f64 / table.len() as f64;

    contents.is_marked = false;
    let mut found = labeller.label(contents, false)?.digest.ethograms;
    // The others may lack a class, and `unknown` is one more.
    let number =
        |own: &String| classes.iter().position(|class| same_class(class, own)).unwrap_or(classes.len());
    let numbers: Vec<_> = labeller.classes().iter().map(number).collect();
    found.iter_mut().flat_map(|found| &mut found.bouts).for_each(|bout| bout.class = numbers[bout.class]);
    let (found, truth) = found.first().zip(truths.first()).ok_or(Error::NoRows)?;
    Ok(Fold {
        key: file.key().into(),
        unit: truth.unit,
        marked: share,
        agreements: found.agreement(truth, classes.len()),
    })
}
