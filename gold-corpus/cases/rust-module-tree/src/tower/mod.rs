mod stairs;

pub use self::stairs::climb;

fn rest() {}
