//! From a request to its answer.

use crate::config::Config;
use crate::{Answer, End, Error, Load, Request, Via};

/// Predicts where a command will run. Nothing is executed and nothing is written.
pub fn analyze(request: &Request) -> Result<Answer, Error> {
    predict(request, &Config::default())
}

/// The answer without `context`, under a configuration that the caller has loaded.
pub(crate) fn predict(request: &Request, _config: &Config) -> Result<Answer, Error> {
    Ok(Answer {
        version: 1,
        cwd: request.cwd.clone(),
        end: End { dir: None, possible: None },
        segments: Vec::new(),
        load: vec![Load { dir: request.cwd.clone(), via: vec![Via::Cwd] }],
        context: None,
        diagnostics: Vec::new(),
        fixed: None,
        probe: Some(crate::Probe { reasons: Vec::new() }),
        touches: Vec::new(),
    })
}
