"""Accounts of the web app, and their sessions."""
