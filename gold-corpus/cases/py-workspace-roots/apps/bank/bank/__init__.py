import rates
import settings
from ledger.books import balance

balance()
rates.today()
settings.load()
