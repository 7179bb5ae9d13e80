"""Statistics about a classifier's answers, and the report that shows them. No model, file or database."""
