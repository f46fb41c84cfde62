//! SLEAP's analysis file, as the rows of its analysis CSV: one for each frame of each track that is in it.

use hdf5_reader::Dataset;

use super::file::{self, File};
use crate::formats::arrays::{Array, check_width};
use crate::message::Position;
use crate::records::{Declared, Header, Reader, Record, Step};
use crate::{Error, Result};

const AXES: [&str; 4] = ["frame", "track", "node", "xy"];
/// The axes of `tracks` and of `track_occupancy` in files that do not name them: transposed for MATLAB, or not.
const ORDERS: [([&str; 4], [&str; 2]); 2] = [
    (["track", "xy", "node", "frame"], ["frame", "track"]),
    (["frame", "node", "xy", "track"], ["track", "frame"]),
];

/// The axes of each array are in the order of [`AXES`].
pub(super) struct Analysis {
    header: Header,
    tracks: Vec<String>,
    nodes: usize,
    points: Array,
    occupancy: Array,
    /// Early files have no scores.
    point_scores: Option<Array>,
    instance_scores: Option<Array>,
    /// Counts through the tracks of each frame.
    places: std::ops::Range<usize>,
    next: u64,
}

impl Analysis {
    pub(super) fn read(file: &File) -> Result<Self> {
        let datasets = file.root.datasets()?;
        let find = |name: &str| datasets.iter().find(|dataset| dataset.name() == name);
        let names = |name: &str| -> Result<Vec<_>> {
            let names = find(name).map(|dataset| file.array(dataset)).transpose()?;
            let names = names.filter(Array::is_text);
            Ok(names.map(|names| names.texts().collect()).unwrap_or_default())
        };
        let (nodes, mut tracks) = (names("node_names")?, names("track_names")?);
        check_width(3 * nodes.len())?;
        let points = find("tracks").ok_or_else(|| unfit("tracks"))?;
        let fits = |(order, _): &&([&str; 4], _)| {
            order.iter().zip(points.shape()).all(|(&axis, &length)| match axis {
                "xy" => length == 2,
                "node" => length == nodes.len() as u64,
                "track" => length == tracks.len().max(1) as u64,
                _ => true,
            })
        };
        let (order, occupancy_order) = ORDERS.iter().find(fits).unwrap_or(&ORDERS[0]);

        let points = in_order(file, points, order, 4)?;
        let shape = points.shape();
        if shape[2..] != [nodes.len(), 2] || shape.contains(&0) {
            return Err(unfit("tracks"));
        }
        let beside = |name: &str, order: &[&str], rank: usize| {
            let array = find(name).map(|dataset| in_order(file, dataset, order, rank)).transpose()?;
            if array.as_ref().is_some_and(|array| array.shape() != shape[..rank]) {
                Err(unfit(name))
            } else {
                Ok(array)
            }
        };
        let occupancy =
            beside("track_occupancy", occupancy_order, 2)?.ok_or_else(|| unfit("track_occupancy"))?;
        let (point_scores, instance_scores) =
            (beside("point_scores", order, 3)?, beside("instance_scores", order, 2)?);
        match (tracks.len(), shape[1]) {
            (0, 1) => tracks.push(String::new()),
            (named, count) if named != count => return Err(unfit("track_names")),
            _ => {}
        }

        let mut header = Header::from_iter([("track", Declared::Nothing), ("frame_idx", Declared::Aside)]);
        instance_scores.iter().for_each(|_| header.push("instance.score", Declared::Nothing));
        for node in &nodes {
            let parts = ["x", "y"].into_iter().chain(point_scores.as_ref().map(|_| "score"));
            parts.for_each(|part| header.push(format!("{node}.{part}"), Declared::Nothing));
        }
        let (nodes, places) = (nodes.len(), 0..shape[0] * shape[1]);
        Ok(Self { header, tracks, nodes, points, occupancy, point_scores, instance_scores, places, next: 0 })
    }
}

impl Reader for Analysis {
    fn header(&self) -> &Header {
        &self.header
    }

    fn read(&mut self, record: &mut Record, _wait: bool) -> Result<Step> {
        record.start(Position::Row(self.next));
        let mut places =
            self.places.by_ref().map(|place| [place / self.tracks.len(), place % self.tracks.len()]);
        let Some([frame, track]) = places.find(|place| self.occupancy.number(place) != Some(0.0)) else {
            return Ok(Step::End);
        };
        record.push_text(&self.tracks[track]);
        record.push_number(frame as f64);
        self.instance_scores.iter().for_each(|scores| scores.push_to(&[frame, track], record));
        for node in 0..self.nodes {
            (0..2).for_each(|axis| self.points.push_to(&[frame, track, node, axis], record));
            self.point_scores.iter().for_each(|scores| scores.push_to(&[frame, track, node], record));
        }
        self.next += 1;
        Ok(Step::Row)
    }
}

/// A dataset that has the first `rank` of [`AXES`], in the order that it states, or else in that of `usual`.
fn in_order(file: &File, dataset: &Dataset, usual: &[&str], rank: usize) -> Result<Array> {
    let stated = file::text(&dataset.attributes(), "dims").and_then(|dims| serde_json::from_str(&dims).ok());
    let usual = usual.iter().filter(|axis| AXES[..rank].contains(axis)).map(|axis| axis.to_string());
    let stored: Vec<String> = stated.unwrap_or_else(|| usual.collect());
    let order: Vec<_> =
        AXES[..rank].iter().filter_map(|axis| stored.iter().position(|name| name == axis)).collect();
    let array = file.array(dataset)?;
    if [order.len(), stored.len(), array.shape().len()] != [rank; 3] {
        return Err(unfit(dataset.name()));
    }
    Ok(array.permuted(&order))
}

fn unfit(dataset: &str) -> Error {
    Error::data(format!(
        "{dataset} is missing or empty, or does not fit the rest of SLEAP's analysis file; export it again, or as CSV"
    ))
}
