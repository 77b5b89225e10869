#include <tank.h>

static int clamp(int litres);
static int spill(int litres);

int tank_fill(int litres) { return clamp(litres); }

static int clamp(int litres) { return litres > 90 ? 90 : litres; }

static int spill(int litres) { return litres - 90; }
