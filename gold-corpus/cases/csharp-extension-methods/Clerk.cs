using System.Collections.Generic;
using System.Linq;
using Packing;

namespace App;

class Clerk
{
    void Plain(Box box) => box.Seal();
    void Twice(Box box) => box.Seal(2);
    int Many(List<Box> boxes) => boxes.Count();
}
