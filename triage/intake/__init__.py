"""Anything a user brings becomes a Message."""
