//! The specification's word lists and tables, compiled in from `data/`.

macro_rules! lists {
    ($($constant:ident = $name:literal $extension:literal),* $(,)?) => {
        $(pub const $constant: WordList = WordList(include_str!(concat!("../data/", $name, $extension)));)*

        /// The list in the data file of that name.
        pub fn named(name: &str) -> Option<WordList> {
            match name {
                $($name => Some($constant),)*
                _ => None,
            }
        }
    };
}

lists! {
    TITLES = "titles" ".txt",
    SUFFIXES = "suffixes" ".txt",
    STATES = "states" ".tsv",
    DIRECTIONALS = "directionals" ".tsv",
    STREET_SUFFIXES = "street_suffixes" ".tsv",
    NAME_PLACEHOLDERS = "name_placeholders" ".txt",
    FIRST_NAME_PLACEHOLDERS = "first_name_placeholders" ".txt",
    SSN_PLACEHOLDERS = "ssn_placeholders" ".txt",
    DATE_PLACEHOLDERS = "date_placeholders" ".txt",
    ADDRESS_PLACEHOLDERS = "address_placeholders" ".txt",
    ZIP_PLACEHOLDERS = "zip_placeholders" ".txt",
}

#[derive(Clone, Copy)]
pub struct WordList(pub &'static str);

impl WordList {
    pub fn lines(self) -> impl Iterator<Item = &'static str> {
        self.0.lines().filter(|line| !line.starts_with('#'))
    }

    /// Each line's entries, which tabs or commas separate.
    pub fn rows(self) -> impl Iterator<Item = Vec<&'static str>> {
        self.lines().map(|line| line.split(['\t', ',']).map(str::trim).collect())
    }
}
