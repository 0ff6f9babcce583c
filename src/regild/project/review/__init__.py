"""Serving cases, recording answers, and looking over both."""
