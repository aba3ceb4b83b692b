"""A file's print, without what else was read from it."""

from host.prints.reading import read_source


def read_print(path, dpi=None):
    return read_source(path, dpi).print
