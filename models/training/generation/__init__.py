"""Disfluent and hard fluent sentences, made from fluent text."""
