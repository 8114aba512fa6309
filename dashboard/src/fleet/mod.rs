//! What workers and CI call, and the page that shows them.
