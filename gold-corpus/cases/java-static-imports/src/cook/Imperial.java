package cook;

class Imperial {
    static void volume() {}
}
