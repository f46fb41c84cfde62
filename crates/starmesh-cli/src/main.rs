//! The `starmesh` binary.

fn main() -> std::process::ExitCode {
    // Once a large block has been freed, glibc keeps twice as much for reuse: see mallopt(3). Each fit takes and
    // frees megabytes, which would otherwise go back to the system and be faulted in again.
    drop(std::hint::black_box(Vec::<u8>::with_capacity(12 << 20)));
    starmesh_cli::run(std::env::args_os()).into()
}
