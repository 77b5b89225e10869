pub trait Artist {
    fn draw(&self);
}

pub trait Cowboy {
    fn draw(&self);
}

pub trait Painter: Artist {}

pub struct Sheriff;

impl Sheriff {
    pub fn draw(&self) {}
}

impl Artist for Sheriff {
    fn draw(&self) {}
}

impl Cowboy for Sheriff {
    fn draw(&self) {}
}

pub struct Framed<T>(T);

impl<T> Artist for Framed<T>
where
    T: Cowboy,
{
    fn draw(&self) {
        self.0.draw();
    }
}

pub fn show(sheriff: &Sheriff, framed: Framed<Sheriff>, painter: impl Painter, any: &dyn Cowboy) {
    sheriff.draw();
    <Sheriff as Cowboy>::draw(sheriff);
    framed.draw();
    painter.draw();
    any.draw();
}
