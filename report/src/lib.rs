//! A framelab run as text, JUnit, Markdown or a notice.
