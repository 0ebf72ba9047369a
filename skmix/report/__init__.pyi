from ._measures import has_true_zero as has_true_zero
from ._page import write_report as write_report
from ._summary import summarise as summarise
from ._summary import summary_text as summary_text
from ._verdict import verdict as verdict
