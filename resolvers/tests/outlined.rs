//! outlined
