//! Programs written against earlier releases, which use every public item. The test is that they compile.

#![allow(unused, deprecated, clippy::all, mismatched_lifetime_syntaxes)]

include!("../../../tests/data/release-1/client.rs");
include!("../../../tests/data/release-2/client.rs");
