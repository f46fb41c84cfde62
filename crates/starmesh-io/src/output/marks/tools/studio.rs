//! Label Studio's task for a time series.

use std::io::{self, Write};

use serde_json::json;

use crate::MarkRecord;
use crate::output::marks::part::Part;

/// The names are those of Label Studio's own template for time series, which goes by row if there is no time column.
pub(crate) fn write(out: &mut dyn Write, part: &Part) -> io::Result<()> {
    let result = |mark: &MarkRecord| {
        let place = |end: usize| match mark.times.as_ref().filter(|_| !mark.are_times_worked_out) {
            Some(times) => serde_json::from_str::<serde_json::Number>(&times[end])
                .map_or_else(|_| json!(times[end]), Into::into),
            None => json!(mark.rows[end]),
        };
        let value = json!({"start": place(0), "end": place(1), "instant": !mark.is_range, "timeserieslabels": [mark.class]});
        json!({"from_name": part.track_of(mark).unwrap_or("label"), "to_name": "ts", "type": "timeserieslabels", "value": value})
    };
    let results: Vec<_> = part.marks.iter().map(result).collect();
    writeln!(out, "{:#}", json!([{"data": {"csv": ""}, "annotations": [{"result": results}]}]))
}
