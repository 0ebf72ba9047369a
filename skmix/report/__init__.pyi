from ._page import write_report as write_report
from ._verdict import verdict as verdict
