//! Parsing in each shell, analysis, the human view and the probe: no panic, and an answer that adds up.

#![no_main]

mod scratch;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some(request) = scratch::request(data) else { return };
    let answer = whither::analyze(&request).unwrap();
    let reasons = answer.probe.iter().flat_map(|probe| &probe.reasons).map(|reason| reason.span);
    for span in answer.segments.iter().map(|segment| segment.span).chain(reasons) {
        assert!(request.command.get(span.range()).is_some(), "{span:?}");
    }
    if let (Some(dir), Some(possible)) = (&answer.end.dir, &answer.end.possible) {
        assert!(possible.iter().any(|other| other.to_lowercase() == dir.to_lowercase()));
    }
    let is_whole = answer.end.dir.is_some()
        && answer.end.possible.is_some()
        && answer.segments.iter().all(|segment| segment.dirs.is_some());
    assert_eq!(is_whole, answer.probe.is_none());
    whither::fuzzing::overview(&request.command, &answer);
    let probed = whither::probe::wrap(&request, "/records").unwrap();
    if request.shell == whither::Shell::Powershell {
        assert_eq!((probed, answer.fixed), (request.command, None));
    }
});
