//! `eval --leave-out` on a study: each marked file in turn, labelled from the marks of the others.

use serde_json::{Value, json};
use starmesh_driver::{Agreement, Fold, LeftOut, Unit};

use super::findings::{Table, or_dash, percent};

/// The means of some agreements.
#[derive(Clone, Copy)]
struct Figures {
    rows: f64,
    bouts: f64,
    onset: Option<f64>,
}

impl From<&Agreement> for Figures {
    fn from(agreement: &Agreement) -> Self {
        Self { rows: agreement.rows_f1, bouts: agreement.bouts_f1, onset: agreement.onset_error }
    }
}

impl Figures {
    fn mean(all: impl Iterator<Item = Self>) -> Option<Self> {
        let all: Vec<_> = all.collect();
        let mean = |figure: fn(&Self) -> Option<f64>| {
            let values: Vec<_> = all.iter().filter_map(figure).collect();
            (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
        };
        Some(Self {
            rows: mean(|own| Some(own.rows))?,
            bouts: mean(|own| Some(own.bouts))?,
            onset: mean(|own| own.onset),
        })
    }

    /// The mean of the classes that it has marks of.
    fn of_file(fold: &Fold) -> Option<Self> {
        Self::mean(fold.agreements.iter().filter(|own| own.true_bouts > 0).map(Self::from))
    }

    /// Of the rows and bouts of all files together, so that false alarms count where there was nothing to find.
    fn pooled<'a>(all: impl Iterator<Item = &'a Agreement> + Clone) -> Option<Self> {
        let pool = |weighed: fn(&Agreement) -> (f64, f64)| {
            let sum: f64 = all.clone().map(weighed).map(|(f1, weight)| f1 * weight).sum();
            sum / all.clone().map(|own| weighed(own).1).sum::<f64>()
        };
        Some(Self {
            rows: pool(|own| (own.rows_f1, (own.true_rows + own.found_rows) as f64)),
            bouts: pool(|own| (own.bouts_f1, (own.true_bouts + own.found_bouts) as f64)),
            ..Self::mean(all.clone().map(Self::from))?
        })
    }

    fn line(self, names: &[&str], unit: Unit) -> Vec<String> {
        let onset = self.onset.map(|error| match unit {
            Unit::Seconds if error < 1.0 => format!("{:.1} ms", 1e3 * error),
            Unit::Seconds => format!("{error:.2} s"),
            Unit::Rows => format!("{error:.1} rows"),
        });
        let figures = [percent(Some(self.rows)), percent(Some(self.bouts)), or_dash(onset)];
        names.iter().map(|&name| name.to_owned()).chain(figures).collect()
    }

    fn json(self, mut object: Value) -> Value {
        (object["rows_f1"], object["bouts_f1"], object["onset_error"]) =
            (json!(self.rows), json!(self.bouts), json!(self.onset));
        object
    }
}

pub(super) struct Findings<'a>(pub(super) &'a LeftOut);

impl Findings<'_> {
    fn unit(&self) -> Unit {
        self.0.folds.first().map_or(Unit::Rows, |fold| fold.unit)
    }

    fn overall(&self) -> Option<Figures> {
        Figures::mean(self.0.folds.iter().filter_map(Figures::of_file))
    }

    fn of_classes(&self) -> impl Iterator<Item = (&str, Figures)> {
        self.0.classes.iter().enumerate().filter_map(|(class, name)| {
            let own = self.0.folds.iter().flat_map(|fold| &fold.agreements).filter(|own| own.class == class);
            Some((name.as_str(), Figures::pooled(own)?))
        })
    }

    /// What was run and found, in a sentence or two.
    pub(super) fn summary(&self) -> String {
        let figures = self.overall().map(|own| {
            format!(" F1 of rows {}%, of bouts {}%.", percent(Some(own.rows)), percent(Some(own.bouts)))
        });
        format!(
            "Each of {} marked files, labelled from the others' marks.{}",
            self.0.folds.len(),
            figures.unwrap_or_default()
        )
    }

    /// Each class's share of the scored rows, which shows how far a time budget is off.
    fn shares(&self) -> Table {
        let agreements = || self.0.folds.iter().flat_map(|fold| &fold.agreements);
        let all: u64 = agreements().map(|own| own.true_rows).sum();
        let line = |(class, name): (usize, &String)| {
            let own = agreements().filter(|own| own.class == class);
            let rows =
                own.fold([0, 0], |[truly, found], own| [truly + own.true_rows, found + own.found_rows]);
            let [truly, found] = rows.map(|rows| percent(Some(rows as f64 / all as f64)));
            (rows != [0, 0]).then(|| vec![name.clone(), truly, found])
        };
        let header = ["class", "true", "found"].map(String::from).into();
        let lines = [header].into_iter().chain(self.0.classes.iter().enumerate().filter_map(line)).collect();
        Table { title: "Share of the rows, in %", names: 1, lines }
    }

    pub(super) fn tables(&self) -> Vec<Table> {
        let table = |title, names: &[&str], lines: Vec<Vec<String>>| {
            let header =
                names.iter().chain(&["rows", "bouts", "onset error"]).map(|&cell| cell.to_owned()).collect();
            Table { title, names: names.len(), lines: [vec![header], lines].concat() }
        };
        let LeftOut { classes, folds, .. } = self.0;
        let files =
            folds.iter().filter_map(|fold| Some(Figures::of_file(fold)?.line(&[&fold.key], fold.unit)));
        let each = folds.iter().flat_map(|fold| {
            fold.agreements
                .iter()
                .map(|own| Figures::from(own).line(&[&fold.key, &classes[own.class]], fold.unit))
        });
        let of_classes = self.of_classes().map(|(class, figures)| figures.line(&[class], self.unit()));
        vec![
            table("F1 by file, in %", &["file"], files.collect()),
            table("F1 by class, in %", &["class"], of_classes.collect()),
            self.shares(),
            table("F1 by file and class, in %", &["file", "class"], each.collect()),
        ]
    }

    pub(super) fn to_json(&self) -> Value {
        let of_class = |own: &Agreement| {
            let class = &self.0.classes[own.class];
            Figures::from(own)
                .json(json!({"class": class, "true_bouts": own.true_bouts, "found_bouts": own.found_bouts, "true_rows": own.true_rows, "found_rows": own.found_rows}))
        };
        let of_file = |fold: &Fold| {
            let classes = Value::from_iter(fold.agreements.iter().map(of_class));
            Some(
                Figures::of_file(fold)?
                    .json(json!({"key": fold.key, "marked": fold.marked, "classes": classes})),
            )
        };
        let all = json!({
            "summary": self.summary(),
            "unit": if self.unit() == Unit::Seconds { "seconds" } else { "rows" },
            "files": Value::from_iter(self.0.folds.iter().filter_map(of_file)),
            "classes": Value::from_iter(self.of_classes().map(|(class, figures)| figures.json(json!({"class": class})))),
        });
        self.overall().into_iter().fold(all, |all, figures| figures.json(all))
    }
}
