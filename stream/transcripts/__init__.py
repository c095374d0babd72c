"""Transcripts that already exist: reading them, labelling them and writing them back."""
