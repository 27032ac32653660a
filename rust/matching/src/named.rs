//! Enums whose variants have the names that users write.

/// Declares the enum with `ALL`, `COUNT`, `name`, `from_name`, and serde by name.
macro_rules! named_enum {
    ($(#[$doc:meta])* $enum:ident { $($(#[$variant_doc:meta])* $variant:ident = $name:literal),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $enum {
            $($(#[$variant_doc])* $variant),*
        }

        impl $enum {
            pub const ALL: &[$enum] = &[$($enum::$variant),*];
            pub const COUNT: usize = $enum::ALL.len();

            pub const fn name(self) -> &'static str {
                match self {
                    $($enum::$variant => $name),*
                }
            }

            /// The error names the nearest valid name.
            pub fn from_name(name: &str) -> Result<$enum, String> {
                let found = $enum::ALL.iter().copied().find(|it| it.name() == name);
                let what = stringify!($enum).to_lowercase();
                found.ok_or_else(|| $crate::named::unknown(&what, name, $enum::ALL.iter().map(|it| it.name())))
            }
        }

        impl serde::Serialize for $enum {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(self.name())
            }
        }

        impl<'de> serde::Deserialize<'de> for $enum {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                $enum::from_name(&String::deserialize(deserializer)?).map_err(serde::de::Error::custom)
            }
        }
    };
}

/// The message for a name that is not one of `known`.
pub fn unknown<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let folded = name.to_lowercase();
    let distance = |known: &&str| rapidfuzz::distance::osa::distance(folded.chars(), known.to_lowercase().chars());
    match known.into_iter().min_by_key(distance) {
        Some(nearest) => format!("unknown {what} {name:?}; the nearest valid name is {nearest:?}"),
        None => format!("unknown {what} {name:?}"),
    }
}
