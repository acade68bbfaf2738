//! Keeps the schemas in `docs/` true to the types.

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema};
use serde_json::Value;

use crate::api::Answer;
use crate::session::{Event, Reply};

fn written<T: JsonSchema>() -> Schema {
    SchemaSettings::draft2020_12().for_serialize().into_generator().into_root_schema_for::<T>()
}

fn read<T: JsonSchema>() -> Schema {
    SchemaSettings::draft2020_12().for_deserialize().into_generator().into_root_schema_for::<T>()
}

/// One line from `whither serve`. It has either an `error` or the fields of a reply.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is wanted")]
struct ReplyLine {
    /// The event's `id`, exactly as it was written.
    #[schemars(default, skip_serializing_if = "Option::is_none")]
    id: Option<Value>,
    /// Why the event could not be answered. The tool call should go ahead.
    #[schemars(default, skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    #[schemars(flatten)]
    reply: Reply,
}

/// One line to `whither serve`.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is wanted")]
struct EventLine {
    /// Any value, which the reply repeats.
    id: Option<Value>,
    #[schemars(flatten)]
    event: Event,
}

#[test]
fn the_published_schemas_are_current() {
    let schemas =
        [("answer", written::<Answer>()), ("event", read::<EventLine>()), ("reply", written::<ReplyLine>())];
    for (name, schema) in schemas {
        let (schema, path) =
            (schema.to_value(), format!("{}/docs/{name}.schema.json", env!("CARGO_MANIFEST_DIR")));
        if std::env::var_os("WHITHER_UPDATE").is_some() {
            std::fs::write(&path, format!("{schema:#}\n")).unwrap();
        }
        let published: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
        assert!(published == schema, "run: WHITHER_UPDATE=1 cargo test --lib schemas");
    }
}
