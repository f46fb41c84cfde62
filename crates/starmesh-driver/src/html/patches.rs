//! Pictures of classes, made of coloured rectangles.

use std::collections::BTreeMap;
use std::ops::Range;

/// The most columns in a ribbon.
pub const COLUMNS: usize = 480;
/// Okabe and Ito's colours, which colour-blind people can tell apart.
const PALETTE: [&str; 7] = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442"];

/// The colour of the class or the line at `index`.
pub fn colour(index: usize) -> String {
    match PALETTE.get(index) {
        Some(&colour) => colour.into(),
        None => format!("hsl({} 45% {}%)", index * 137 % 360, 30 + index % 3 * 22),
    }
}

/// Rectangles on a grid. Each class has one SVG path, so that a browser can draw 100,000 of them.
#[derive(Debug, Default)]
pub struct Patches(BTreeMap<usize, Path>);

#[derive(Debug, Default)]
struct Path {
    data: String,
    /// The last rectangle's corner. A move from there takes fewer digits than a place.
    pen: (isize, isize),
}

impl Patches {
    /// Adds a rectangle, unless it is empty. `y` counts from the top.
    pub fn add(&mut self, class: usize, x: Range<usize>, y: Range<usize>) {
        if x.is_empty() || y.is_empty() {
            return;
        }
        let Path { data, pen } = self.0.entry(class).or_default();
        let corner = (x.start as isize, y.start as isize);
        *data += &format!(
            "m{} {}h{width}v{}h-{width}z",
            corner.0 - pen.0,
            corner.1 - pen.1,
            y.len(),
            width = x.len()
        );
        *pen = corner;
    }

    /// Adds rows from left to right. Where a column holds several classes, each has its share of the height.
    pub fn add_ribbon(&mut self, rows: &[Option<usize>], columns: usize, y: Range<usize>) {
        let stack = |column: usize| {
            let rows = &rows[column * rows.len() / columns..(column + 1) * rows.len() / columns];
            let mut present: Vec<usize> = rows.iter().flatten().copied().collect();
            present.sort_unstable();
            let (level, mut below) = (|count: usize| y.end - (y.len() * count).div_ceil(rows.len()), 0);
            let layer = |run: &[usize]| {
                below += run.len();
                (run[0], level(below)..level(below - run.len()))
            };
            present.chunk_by(|a, b| a == b).map(layer).collect::<Vec<_>>()
        };
        let mut left = 0;
        for alike in Vec::from_iter((0..columns).map(stack)).chunk_by(|a, b| a == b) {
            alike[0].iter().for_each(|(class, y)| self.add(*class, left..left + alike.len(), y.clone()));
            left += alike.len();
        }
    }

    /// A drawing that stretches to its box. `look` gives a class's colour, and the HTML of a name to show on hover.
    pub fn to_svg(
        &self,
        width: usize,
        height: usize,
        look: impl Fn(usize) -> (String, Option<String>),
    ) -> String {
        let path = |(&class, Path { data, .. }): (&usize, &Path)| {
            let (colour, name) = look(class);
            let title = name.map(|name| format!("<title>{name}</title>")).unwrap_or_default();
            format!(r#"<path fill="{colour}" d="{data}">{title}</path>"#)
        };
        format!(
            r#"<svg viewBox="0 0 {width} {height}" preserveAspectRatio="none" shape-rendering="crispEdges" aria-hidden="true">{}</svg>"#,
            self.0.iter().map(path).collect::<String>()
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ribbon_stacks_a_column_s_classes_and_joins_columns_that_are_alike() {
        let (a, b) = (Some(0), Some(1));
        let mut patches = Patches::default();
        patches.add_ribbon(&[a, a, a, a, b, a, None, b], 4, 10..20);
        assert_eq!(patches.0[&0].data, "m0 10h2v10h-2zm2 5h1v5h-1z");
        assert_eq!(patches.0[&1].data, "m2 10h1v5h-1zm1 5h1v5h-1z");
    }

    #[test]
    fn a_ribbon_of_no_rows_is_blank() {
        let mut patches = Patches::default();
        patches.add_ribbon(&[], 0, 0..10);
        patches.add_ribbon(&[], 3, 0..10);
        assert!(patches.0.is_empty());
    }
}
