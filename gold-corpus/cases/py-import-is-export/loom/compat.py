from .wool import spin as twist
