"""Rooms of captions over websockets."""
