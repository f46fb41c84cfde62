//! The order in which classes are listed.

use std::cmp::Ordering;

use starmesh_io::SortFew;

/// The places of `names`, sorted so that `2` comes before `10`, and `fault 2` before `fault 10`.
pub fn in_natural_order(names: &[impl AsRef<str>]) -> Vec<usize> {
    let mut places: Vec<_> = (0..names.len()).collect();
    let parts: Vec<_> = names.iter().map(|name| parts(name.as_ref())).collect();
    places.sort_few_by(|&a, &b| parts[a].partial_cmp(&parts[b]).unwrap_or(Ordering::Equal));
    places
}

/// Each stretch of letters, with the number that follows it.
fn parts(name: &str) -> Vec<(String, f64)> {
    if let Some(number) = name.parse::<f64>().ok().filter(|number| number.is_finite()) {
        return vec![(String::new(), number)];
    }
    let (mut parts, mut rest) = (Vec::new(), name);
    while !rest.is_empty() {
        let (letters, after) = rest.split_at(rest.find(|c: char| c.is_ascii_digit()).unwrap_or(rest.len()));
        let (digits, after) =
            after.split_at(after.find(|c: char| !c.is_ascii_digit()).unwrap_or(after.len()));
        parts.push((letters.to_lowercase(), digits.parse().unwrap_or(-1.0)));
        rest = after;
    }
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_sorted_by_value_and_letters_without_case() {
        assert_eq!(in_natural_order(&["Fault 10", "10", "fault 2", "-1.5", "2"]), [3, 4, 1, 2, 0]);
    }
}
