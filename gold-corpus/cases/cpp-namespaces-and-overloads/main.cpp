#include <memory>

#include "oven.h"

struct Grill : kitchen::Oven {
  void heat(int degrees, bool fan) override {}
};

int main() {
  auto oven = std::make_unique<kitchen::Oven>();
  oven->heat("bread");
  Grill grill;
}
