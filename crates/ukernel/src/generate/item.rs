//! One item of a YAML list, read either for its keys and values or for their lines.

use std::fmt;
use std::marker::PhantomData;

use serde::de::{self, Deserialize, Deserializer, MapAccess, Visitor};

/// The line of a scalar. The parser tells positions only in errors, so this provokes one.
pub(super) struct Line(pub usize);

impl Line {
    fn of(error: impl fmt::Display) -> Self {
        let error = error.to_string();
        let after = error.rsplit(" at line ").next();
        Self(
            after
                .and_then(|after| after.split(' ').next()?.parse().ok())
                .unwrap_or(1),
        )
    }
}

impl<'de> Deserialize<'de> for Line {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(<[(); 1]>::deserialize(deserializer).map_or_else(Self::of, |_| Self(1)))
    }
}

/// An item of the list. Unlike a map, it keeps repeated keys.
pub(super) enum Item<K, V> {
    Keys(Vec<(K, V)>),
    Bare(Line),
}

impl<'de, K: Deserialize<'de>, V: Deserialize<'de>> Deserialize<'de> for Item<K, V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut is_scalar = true;
        match deserializer.deserialize_any(Pairs(&mut is_scalar, PhantomData)) {
            // The parser can go on only after a scalar.
            Err(error) if is_scalar => Ok(Self::Bare(Line::of(error))),
            pairs => pairs.map(Self::Keys),
        }
    }
}

struct Pairs<'a, K, V>(&'a mut bool, PhantomData<(K, V)>);

impl<'de, K: Deserialize<'de>, V: Deserialize<'de>> Visitor<'de> for Pairs<'_, K, V> {
    type Value = Vec<(K, V)>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an entry's keys")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        *self.0 = false;
        let first = map
            .next_entry()?
            .ok_or_else(|| de::Error::invalid_length(0, &self));
        let rest = std::iter::from_fn(|| map.next_entry().transpose());
        std::iter::once(first).chain(rest).collect()
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, _: A) -> Result<Self::Value, A::Error> {
        *self.0 = false;
        Err(de::Error::invalid_type(de::Unexpected::Seq, &self))
    }

    fn visit_enum<A: de::EnumAccess<'de>>(self, _: A) -> Result<Self::Value, A::Error> {
        *self.0 = false;
        Err(de::Error::invalid_type(de::Unexpected::Other("tag"), &self))
    }
}
