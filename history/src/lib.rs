//! What framelab stores: runs, reviews, blobs and the detection catalogue.
