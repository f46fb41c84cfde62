//! Cells that a spreadsheet would take for formulas.

use super::number;

/// Whether a spreadsheet would run this cell.
pub(crate) fn is_formula(text: &str) -> bool {
    text.starts_with(['=', '+', '-', '@']) && text.len() > 1 && !number::is_number(text)
}

/// A cell without the apostrophe that keeps a spreadsheet from running it as a formula.
pub(crate) fn unguarded(cell: &str) -> &str {
    let is_formula = |rest: &&str| rest.trim_start_matches('\'').starts_with(['=', '+', '-', '@']);
    cell.strip_prefix('\'').filter(is_formula).unwrap_or(cell)
}
