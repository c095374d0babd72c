"""Whisper checkpoints, their conversion, and the engines that run them."""
