//! Units, in a column's name or after a number.

use super::number;

const SYMBOLS: &str = "s min h m g t V A W Wh VA var J N Nm Pa bar psi atm Hz rpm K C F T G l L B b bps dB dBm dBA lx lux ppm \
                       ppb bpm mph kph kn ft in lb mmHg inHg ohm Ω S rad deg degC degF sec secs seconds volts Volts counts";
const PREFIXES: [(&str, f64); 14] = [
    ("", 1.0),
    ("n", 1e-9),
    ("u", 1e-6),
    ("µ", 1e-6),
    ("μ", 1e-6),
    ("m", 1e-3),
    ("c", 1e-2),
    ("h", 1e2),
    ("k", 1e3),
    ("M", 1e6),
    ("G", 1e9),
    ("Ki", 1024.0),
    ("Mi", 1_048_576.0),
    ("Gi", 1_073_741_824.0),
];

/// The seconds in the unit that a name such as `time_ms`, `startMs` or `Start (s)` has.
pub(crate) fn of_time_named(name: &str) -> Option<f64> {
    let name = crate::names::words(name).join(" ");
    let words = || name.rsplit(|letter: char| !letter.is_alphabetic());
    // `ss.msec` is a pattern of seconds with a fraction.
    words().any(|word| word == "ss").then_some(1.0).or_else(|| words().find_map(of_time))
}

pub(crate) fn of_time(word: &str) -> Option<f64> {
    Some(match word {
        "ns" | "nanos" | "nanoseconds" => 1e-9,
        "us" | "µs" | "μs" | "micros" | "microseconds" => 1e-6,
        "ms" | "msec" | "millis" | "milliseconds" => 1e-3,
        "s" | "sec" | "secs" | "second" | "seconds" => 1.0,
        "min" | "minute" | "minutes" => 60.0,
        "h" | "hour" | "hours" => 3600.0,
        _ => return None,
    })
}

/// Whether `text` is a unit beyond much doubt.
pub(crate) fn is_known(text: &str) -> bool {
    // `hh` is an hour of the day, and no hundred hours.
    if text == "hh" {
        return false;
    }
    let is_symbol = |text: &str| SYMBOLS.contains(text) && SYMBOLS.split(' ').any(|symbol| symbol == text);
    text.contains(['%', '°', '‰', '²', '³', '℃', '^'])
        || text.starts_with(['(', '[']) && text.ends_with([')', ']'])
        || text.to_lowercase().starts_with("deg")
        || text
            .split('/')
            .any(|part| PREFIXES.iter().any(|(prefix, _)| part.strip_prefix(prefix).is_some_and(is_symbol)))
}

/// The unit that a header states, in one spelling, if it is a known one.
pub(crate) fn symbol(stated: &str) -> Option<&str> {
    let bare = stated.trim().trim_matches(['(', ')', '[', ']']);
    let symbol = match bare.to_lowercase().replace([' ', '_', '.'], "").trim_end_matches('s') {
        "uv" | "µv" | "μv" | "microv" | "microvolt" | "uvolt" => "uV",
        // Headers in capitals mean no megavolts.
        "mv" | "milliv" | "millivolt" | "mvolt" => "mV",
        "v" | "volt" => "V",
        "°c" | "℃" | "degc" | "degreec" | "degreesc" | "celsiu" | "c" => "°C",
        "°f" | "degf" | "degreef" | "degreesf" | "f" => "°F",
        "m/s^2" | "m/s2" | "m/s²" | "m/s/" => "m/s²",
        _ => bare,
    };
    is_known(symbol).then_some(symbol)
}

/// `21.5 °C` as its number and its unit.
pub(crate) fn split(text: &str) -> Option<(&str, &str)> {
    let letters = text.find(|letter: char| !letter.is_ascii_digit() && !"+-−.,".contains(letter))?;
    let end = fast_float2::parse_partial::<f64, _>(text).map_or(letters, |(_, end)| end.max(letters));
    let (digits, unit) = (text.get(..end)?, text.get(end..)?.trim_start());
    let stem = unit.trim_end_matches(['2', '3']);
    let is_unit = stem.starts_with(|letter: char| letter.is_alphabetic() || "%°‰℃".contains(letter))
        && unit.len() <= 12
        && !stem.contains(|letter: char| letter.is_ascii_digit() || letter.is_whitespace());
    (is_unit && letters > 0 && number::is_meant_as_number(digits)).then_some((digits, unit))
}

/// How many of the unit `to` make one `from`, if they differ by no more than a prefix, as `kW` and `W` do.
pub(crate) fn ratio(from: &str, to: &str) -> Option<f64> {
    if from == to {
        return Some(1.0);
    }
    // In whole billionths, the sizes divide exactly.
    let stems = |unit| {
        let stem = move |&(prefix, size): &(&str, f64)| {
            Some((str::strip_prefix(unit, prefix)?, (size * 1e9).round()))
        };
        // A prefix on a square or a cube is raised with it.
        PREFIXES
            .iter()
            .filter_map(stem)
            .filter(|(stem, _)| is_known(stem) && !stem.contains(['²', '³', '2', '3']))
    };
    let by_prefix =
        stems(from).find_map(|(stem, size)| Some(size / stems(to).find(|other| other.0 == stem)?.1));
    by_prefix.or_else(|| Some(of_time(from)? / of_time(to)?))
}
