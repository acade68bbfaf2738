//! The library and the binary, end to end. The modules are named after the layers in `src/`.

#![cfg(feature = "cli")]

#[cfg(unix)]
mod analysis;
#[cfg(unix)]
mod audit;
#[cfg(unix)]
mod cli;
#[cfg(unix)]
mod config;
#[cfg(unix)]
mod context;
#[cfg(unix)]
mod docs;
#[cfg(unix)]
mod hosts;
#[cfg(unix)]
mod ignored_case;
mod layers;
#[cfg(unix)]
mod map;
#[cfg(unix)]
mod programs;
#[cfg(unix)]
mod reach;
#[cfg(unix)]
mod released;
#[cfg(unix)]
mod rules;
#[cfg(unix)]
mod session;
#[cfg(unix)]
mod stats;
#[cfg(unix)]
mod stranger;
#[cfg(unix)]
mod support;
#[cfg(windows)]
mod windows;
