#define TANK_API
#define DRAIN(amount) tank_fill(-(amount))

TANK_API int tank_fill(int litres);
