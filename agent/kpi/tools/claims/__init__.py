"""The check of a model's text: is each number a recorded figure, and is it said of what that figure is?

facts.py       what the results hold: each number with its metric, segment, period and role
vocabulary.py  the words for those metrics and segments; periods.py, those for days
layout.py      the text as sentences, each under its headings, lead-ins and table headers
reading.py     what a sentence claims of each of its numbers
agreement.py   whether a claim fits a fact; derived.py, the facts that simple arithmetic adds
rereading.py   a second reading of a number that seems misplaced
directions.py  whether "rose", "is below" and "got worse" are true
check.py       the verdict on each number; causes.py, that on each stated cause
references.py  figures that a model names by id, and that the program prints
"""
