"""Reads the flags out of forge's hints, so that tests can follow them."""

import re


def suggestions(message):
    """Each run of flags that follows the word "pass", as a list of arguments."""
    runs = re.findall(r"pass((?: --[a-z-]+ [^\s;,]+)+)", message)
    return [run.split() for run in runs]
