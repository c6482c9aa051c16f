"""Self-contained HTML reports that print well."""
