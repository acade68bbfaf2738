//! Finding instruction files, fitting them to a budget, and remembering what was delivered.
