"""Spreadsheets of people."""
