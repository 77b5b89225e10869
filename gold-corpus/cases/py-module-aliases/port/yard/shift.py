from .. import winch
from . import crane

crane.lift()
winch.lift()
