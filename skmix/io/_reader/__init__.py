"""From a user's file to the mixture table: cells, columns, layout, values, unused, sheet.

Each step imports only those before it, and returns a new record with the `faults` that it found.
`sheet.steps` runs them on one table, for a `request`, and `sheet.read_sheet` on each file of a
campaign. `lookups` and `pure_tables` read tables by compound.
"""
