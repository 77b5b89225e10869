#include "oven.h"

namespace kitchen {
void Oven::heat(int degrees, bool fan) {}
void Oven::heat(const char* programme) { heat(180); }
void Oven::clean() {}
}  // namespace kitchen
