import port.crane
import port.winch as crane
from port.yard import crane as winch

crane.lift()
winch.lift()
port.crane.lift()
