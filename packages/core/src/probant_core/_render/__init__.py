"""Reports, each a pure function of the manifest.

Import the module that you need: nothing is re-exported here, so the short report loads neither Jinja nor Pillow.
"""
