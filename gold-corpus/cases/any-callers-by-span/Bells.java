class Bells {
    void ring() {}

    void press() {}

    Runnable press(int times) {
        return () -> {
            ring();
        };
    }
}
