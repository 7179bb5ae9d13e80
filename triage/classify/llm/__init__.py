"""Classifying and drafting through any OpenAI-compatible server. Only `options` is light to import."""
