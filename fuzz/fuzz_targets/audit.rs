//! Logs: no panic, a report that is JSON, and nothing from the log that a terminal would obey.

#![no_main]

libfuzzer_sys::fuzz_target!(|log: &[u8]| {
    let [human, json] = whither::fuzzing::audit(log);
    serde_json::from_str::<serde_json::Value>(&json).unwrap();
    assert!(!json.contains(|letter: char| letter.is_control() && letter != '\n'));
    // Colour is the report's own.
    assert!(!human.replace("\x1b[", "").contains(|letter: char| letter.is_control() && letter != '\n'));
});
