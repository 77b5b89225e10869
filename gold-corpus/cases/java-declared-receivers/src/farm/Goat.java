package farm;

class Goat implements Animal {
    public void feed() {}
}
