package farm;

import java.util.function.Consumer;

class Farm {
    static class Kid extends Goat {}

    void count(Animal animal) {}

    void count(Goat goat) {}

    void count(Animal... animals) {}

    void work(Mill mill, Kid kid) {
        Animal animal = new Goat();
        animal.feed();
        kid.feed();
        count(animal);
        count(kid);
        count(animal, kid);
        Runnable bound = mill::feed;
        Consumer<Goat> unbound = Goat::feed;
    }
}
