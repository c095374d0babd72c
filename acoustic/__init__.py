"""Samples to words: resampling, voice activity, streaming Whisper and prosody."""
