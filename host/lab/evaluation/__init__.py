"""Measures the matcher on folders of prints."""
