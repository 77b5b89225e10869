#include <stdio.h>
#include "tank.h"

static int clamp(int litres) { return litres; }

int main(void) {
  printf("%d", tank_fill(5));
  return DRAIN(2);
}
