"""What a period is set against, and what the difference is made of.

`terms` settles the reference before anything is measured. The investigator then judges whether the change is unusual:
like for like against an earlier period, and against the usual level where the reference is a plan. `build` splits the
difference from the reference as reported, and `restate` makes the diagnosis speak of that reference throughout.
"""
