//! A fixed command still parses, ends where the original does, and has nothing left to fix.

#![no_main]

mod scratch;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some(mut request) = scratch::request(data) else { return };
    let before = whither::analyze(&request).unwrap();
    let Some(fixed) = before.fixed else { return };
    assert!(fixed.len() < request.command.len());
    request.command = fixed;
    let after = whither::analyze(&request).unwrap();
    let is_unparsed = after.segments.is_empty()
        && after
            .probe
            .iter()
            .flat_map(|probe| &probe.reasons)
            .any(|reason| reason.why.contains("not valid Bash"));
    assert!(!is_unparsed, "{:?}", request.command);
    if let (Some(before), Some(after)) = (&before.end.dir, &after.end.dir) {
        assert_eq!(before.to_lowercase(), after.to_lowercase(), "{:?}", request.command);
    }
    assert_eq!(after.fixed, None, "{:?}", request.command);
});
