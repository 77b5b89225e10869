package farm;

class Mill {
    void feed() {}
}
