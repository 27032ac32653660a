//! Keys: the values by which records that may match are brought together.
