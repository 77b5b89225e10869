//! Serves the questions over the Model Context Protocol.
