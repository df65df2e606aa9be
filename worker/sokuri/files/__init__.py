"""Files as people save them, read as streams. Commands reach this through `sokuri.cli.reading`.

Data goes one way: `source` (bytes to lines), `formats` (which parser), a parser, `columns`
(standard names), `records` (what a command asked for).
"""
