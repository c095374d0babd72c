"""Readers for corpora in their published formats."""
