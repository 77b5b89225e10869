use super::{Rules, java};

pub(super) static RULES: Rules = Rules { ..java::RULES };
