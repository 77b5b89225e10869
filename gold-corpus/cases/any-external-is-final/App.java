import java.util.List;

class App {
    void add(String name) {}

    static int max(int a, int b) {
        return a;
    }

    int fill(List<String> names) {
        names.add("end");
        return Math.max(1, 2);
    }
}
