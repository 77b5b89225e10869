macro_rules! twice {
    ($value:expr) => {
        $value + $value
    };
}

pub struct Parcel;

impl Parcel {
    pub fn weight(&self) -> u32 {
        2
    }
}

pub mod empty {
    pub fn weight() -> u32 {
        0
    }
}

pub fn weight() -> u32 {
    1
}

pub fn twice() {}

pub fn report(parcel: &Parcel) -> Vec<String> {
    assert_eq!(parcel.weight(), 2);
    println!("weight() is next");
    let total = twice!(weight());
    vec![format!("{total} {net}", net = empty::weight()); 2]
}
