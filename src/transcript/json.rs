//! Lenient, borrowing views of host JSON: a field of an unexpected type reads as absent, so a
//! part that a newer host or another plugin adds never costs us the message around it.

use super::message::Usage;
use crate::text::{Pattern, pattern};
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer, StrDeserializer};
use serde::de::{Deserialize, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;
use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

/// Any value, decoded only when asked for.
#[derive(Clone, Copy, Default, serde::Deserialize)]
pub struct Json<'a>(#[serde(borrow)] Option<&'a RawValue>);

impl<'a> Json<'a> {
    pub fn raw(self) -> &'a str {
        self.0.map_or("", RawValue::get)
    }

    pub fn is_present(self) -> bool {
        self.0.is_some()
    }

    pub fn is_true(self) -> bool {
        self.raw() == "true"
    }

    /// A string that needs no unescaping, such as a type tag.
    pub fn tag(self) -> &'a str {
        self.raw().strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or_default()
    }

    pub fn text(self) -> String {
        self.parse().unwrap_or_default()
    }

    /// A string decoded, anything else as JSON.
    pub fn display(self) -> String {
        if self.raw().starts_with('"') { self.text() } else { self.raw().to_owned() }
    }

    pub fn number(self) -> Option<f64> {
        self.raw().trim_matches('"').parse().ok()
    }

    pub fn parse<T: Deserialize<'a>>(self) -> Option<T> {
        serde_json::from_str(self.0?.get()).ok()
    }

    pub fn strings(self) -> Vec<String> {
        self.parse::<Vec<Json>>().unwrap_or_default().into_iter().map(Json::text).collect()
    }

    pub fn arguments(self) -> Vec<(String, String)> {
        match self.parse::<indexmap::IndexMap<String, Json>>() {
            Some(fields) => fields.into_iter().map(|(key, value)| (key, value.display())).collect(),
            None if self.is_present() => vec![("input".into(), self.display())],
            None => vec![],
        }
    }
}

/// JavaScript strings may hold half a surrogate pair, which no Rust string can.
pub fn well_formed(json: &str) -> Cow<'_, str> {
    static ESCAPE: Pattern =
        pattern!(r"(?i-u)\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})");
    // Several times faster than a pattern, which stops at every backslash.
    if [r"\ud", r"\uD"]
        .iter()
        .all(|start| memchr::memmem::find(json.as_bytes(), start.as_bytes()).is_none())
    {
        return Cow::Borrowed(json);
    }
    ESCAPE.replace_all(json, |found: &regex::Captures| {
        if found.get(1).is_some() { "\u{fffd}".to_owned() } else { found[0].to_owned() }
    })
}

const OBJECT: u8 = 0;
const ARRAY: u8 = 1;
const STRING: u8 = 2;

/// A value of one shape, decoded in the same pass that finds it; any other is `T`'s default.
#[derive(Default)]
pub struct Shaped<T, const SHAPE: u8>(pub T);
pub type Object<T> = Shaped<T, OBJECT>;
pub type List<T> = Shaped<Vec<Object<T>>, ARRAY>;
pub type Text<'a> = Shaped<Cow<'a, str>, STRING>;

impl<T, const SHAPE: u8> std::ops::Deref for Shaped<T, SHAPE> {
    type Target = T;
    fn deref(&self) -> &T {
        &self.0
    }
}

impl<'de, T: Deserialize<'de> + Default, const SHAPE: u8> Deserialize<'de> for Shaped<T, SHAPE> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ShapeVisitor::<T, SHAPE>(PhantomData)).map(Shaped)
    }
}

struct ShapeVisitor<T, const SHAPE: u8>(PhantomData<T>);

macro_rules! scalars_read_as_default {
    ($($method:ident($($scalar:ty)?)),*) => {
        $(fn $method<E: Error>(self $(, _: $scalar)?) -> Result<T, E> { Ok(T::default()) })*
    };
}

impl<'de, T: Deserialize<'de> + Default, const SHAPE: u8> Visitor<'de> for ShapeVisitor<T, SHAPE> {
    type Value = T;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("any value")
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<T, A::Error> {
        match SHAPE {
            OBJECT => T::deserialize(MapAccessDeserializer::new(map)),
            _ => IgnoredAny.visit_map(map).map(|_| T::default()),
        }
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<T, A::Error> {
        match SHAPE {
            ARRAY => T::deserialize(SeqAccessDeserializer::new(items)),
            _ => IgnoredAny.visit_seq(items).map(|_| T::default()),
        }
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<T, E> {
        if SHAPE == STRING { T::deserialize(StrDeserializer::new(text)) } else { Ok(T::default()) }
    }

    scalars_read_as_default!(
        visit_unit(),
        visit_bool(bool),
        visit_i64(i64),
        visit_u64(u64),
        visit_f64(f64)
    );
}

/// Declares structs of lenient fields, named in camel case on the wire.
macro_rules! shapes {
    ($($visibility:vis struct $name:ident {
        $($(#[$attribute:meta])* $field:ident: $kind:ty),* $(,)?
    })*) => {$(
        #[derive(Default, serde::Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        $visibility struct $name<'a> { $(#[serde(borrow)] $(#[$attribute])* pub $field: $kind),* }
    )*};
}
pub(crate) use shapes;

shapes! {
    pub struct Tokens { input: Json<'a>, output: Json<'a>, reasoning: Json<'a>, cache: Object<Cache<'a>> }
    pub struct Cache { read: Json<'a>, write: Json<'a> }
    pub struct Time { created: Json<'a> }
}

impl Tokens<'_> {
    /// Both hosts store zeros when the server reported nothing.
    pub fn usage(&self) -> Option<Usage> {
        let sum = |fields: &[Json]| {
            let total: f64 = fields.iter().filter_map(|field| field.number()).sum();
            (total as u32) as usize
        };
        let prompt = sum(&[self.input, self.cache.read, self.cache.write]);
        let (cached, output) = (sum(&[self.cache.read]), sum(&[self.output, self.reasoning]));
        (prompt > 0).then_some(Usage { prompt, cached, output })
    }

    /// Some models reason without sending any of it.
    pub fn show_reasoning(&self) -> bool {
        self.reasoning.number().is_some_and(|count| count > 0.0)
    }
}
