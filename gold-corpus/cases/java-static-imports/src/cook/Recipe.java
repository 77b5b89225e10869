package cook;

import static java.lang.Math.abs;
import static units.Imperial.*;
import static units.Metric.length;
import static units.Metric.mass;

class Recipe {
    static void length() {}

    void measure() {
        mass();
        volume();
        length();
        abs(1);
    }
}
