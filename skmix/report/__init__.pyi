from ._verdict import verdict as verdict
