//! Lines of cells, aligned for a terminal.

/// The first `names` columns are set to the left, and the others to the right.
pub(crate) fn aligned(lines: &[Vec<String>], names: usize) -> Vec<String> {
    // A name from the data must not be able to steer the terminal.
    let plain = |cell: &String| cell.replace(char::is_control, " ");
    let width = |column: usize| lines.iter().filter_map(|line| Some(line.get(column)?.chars().count())).max();
    let widths: Vec<usize> = (0..).map_while(width).collect();
    let pad = |(column, (cell, &width)): (usize, (String, _))| match column < names {
        true => format!("{cell:<width$}"),
        false => format!("{cell:>width$}"),
    };
    let join = |line: &Vec<String>| {
        let cells: Vec<_> = line.iter().map(plain).zip(&widths).enumerate().map(pad).collect();
        cells.join("   ").trim_end().to_owned()
    };
    lines.iter().map(join).collect()
}

/// Hours, minutes and seconds, to a tenth.
pub(crate) fn clock(seconds: f64) -> String {
    let tenths = (seconds * 10.0).round() as u64;
    format!("{}:{:02}:{:02}.{}", tenths / 36_000, tenths / 600 % 60, tenths / 10 % 60, tenths % 10)
}
