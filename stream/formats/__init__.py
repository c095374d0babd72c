"""Captions as files and streams of text."""
