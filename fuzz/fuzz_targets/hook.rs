//! Hook payloads, one to a line: no panic, a reply that is JSON, and no permission for Claude Code.

#![no_main]

mod scratch;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((choice, payloads)) = data.split_first() else { return };
    let state = tempfile::tempdir().unwrap();
    let payloads =
        String::from_utf8_lossy(payloads).replace("/repo", scratch::PROJECT.path().to_str().unwrap());
    for payload in payloads.lines().take(8) {
        let (host, reply) = whither::fuzzing::hook(*choice, payload.as_bytes(), state.path());
        if !reply.is_empty() {
            let reply: serde_json::Value = serde_json::from_slice(&reply).unwrap();
            assert!(host != "claude" || reply["hookSpecificOutput"]["permissionDecision"] != "allow");
        }
    }
});
