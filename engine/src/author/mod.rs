//! Compiles a folder of text and pictures into a Director file.
