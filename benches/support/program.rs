//! The program under measurement.

/// The binary that `WHITHER_BIN` names, or else the one that Cargo has built.
pub fn whither() -> &'static str {
    std::env::var("WHITHER_BIN").map_or(env!("CARGO_BIN_EXE_whither"), |path| path.leak())
}
