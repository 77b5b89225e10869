package farm;

interface Animal {
    void feed();
}
