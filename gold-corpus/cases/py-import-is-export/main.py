from loom.compat import twist
from loom.wool import *
from loom.silk import *
from loom.flax import *

twist()
spin()
dye()
_knot()
card()
