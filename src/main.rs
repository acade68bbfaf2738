//! The `whither` binary.

fn main() -> std::process::ExitCode {
    whither::cli::main().into()
}
