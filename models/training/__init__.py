"""Corpora, generated disfluencies and the trainers."""
